# What `make install` and `make package` ship. No file holds the prefix, so the tree works wherever
# it is put. Nothing goes in /etc/OpenCL/vendors: simulated devices are only for those who ask.

install(TARGETS cruller DESTINATION bin)
install(TARGETS cruller-opencl DESTINATION lib/cruller)
if(TARGET cruller-dynamic)
  install(TARGETS cruller-dynamic DESTINATION lib/cruller)
endif()
install(TARGETS cruller_shared cruller_static EXPORT cruller-targets DESTINATION lib)
install(FILES include/cruller.h DESTINATION include)

configure_file(packaging/cruller.pc.in cruller.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cruller.pc DESTINATION lib/pkgconfig)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(cruller-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT cruller-targets NAMESPACE cruller:: DESTINATION lib/cmake/cruller)
install(FILES packaging/cruller-config.cmake ${PROJECT_BINARY_DIR}/cruller-config-version.cmake
        DESTINATION lib/cmake/cruller)

install(FILES packaging/cruller.1 DESTINATION share/man/man1)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions
        RENAME cruller)
install(DIRECTORY examples DESTINATION share/cruller USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/cruller)
install(FILES README.md DESTINATION share/doc/cruller)
install(FILES LICENSE DESTINATION share/doc/cruller RENAME copyright)

# The command and the driver have copies of these inside.
foreach(package libc6 libjansson libmsgpack libyaml)
  install(FILES /usr/share/doc/${package}-dev/copyright DESTINATION share/doc/cruller
          RENAME copyright.${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME cruller-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Cruller developers")
set(CPACK_PACKAGE_DESCRIPTION "\
Cruller compiles OpenCL C, SPIR-V and LLVM IR to GPU machine code without LLVM,
and runs the result on a strict simulator. This package has the command, the
OpenCL driver, and the C library with its header.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(WRITE ${PROJECT_BINARY_DIR}/debian/shlibs "libcruller 0 cruller (>= ${PROJECT_VERSION})\n")
file(WRITE ${PROJECT_BINARY_DIR}/debian/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs
    ${PROJECT_BINARY_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clinfo, graphviz")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
