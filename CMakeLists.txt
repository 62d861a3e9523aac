cmake_minimum_required(VERSION 3.18)
project(cruller VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Fast compiler of GPU kernels for AMD and Intel, with simulators")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")

option(CRULLER_WERROR "Treat compiler warnings as errors" OFF)
option(CRULLER_STATIC "Link the command statically where that is possible" ON)
option(CRULLER_TESTS "Build the tests" ON)

# Constant folding and the simulators must round each operation as written.
add_compile_options(-Wall -Wextra -Wshadow -Wmissing-prototypes -ffp-contract=off -fno-math-errno)
if(CRULLER_WERROR)
  add_compile_options(-Werror)
endif()
add_compile_definitions(_GNU_SOURCE)
include_directories(src include)
find_package(Threads REQUIRED)

# cruller_library(NAME FOLDER...): a static library of the C files in those folders of src/.
function(cruller_library name)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} STATIC ${sources})
endfunction()

# What the builtin library is compiled with, so it can't depend on that library.
cruller_library(cruller_core base ir ir/interpreter front/stdlib front/clc front/clc/preprocess
                front/clc/check front/clc/parse front/clc/lower opt opt/flow opt/lower)
target_link_libraries(cruller_core PUBLIC m Threads::Threads)

# The algebraic rules become C: matchers for the library, and bare patterns for its tests.
add_executable(generate_rules src/ir/rules/generate.c src/ir/rules/read.c)
set(rules ${PROJECT_SOURCE_DIR}/src/ir/rules/algebra.rules)
set(rule_outputs generated/rule_matchers.inc generated/rule_patterns.inc)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${rule_outputs} COMMAND generate_rules ${rules} ${rule_outputs}
                   DEPENDS generate_rules ${rules})
target_sources(cruller_core PRIVATE ${rule_outputs})
target_include_directories(cruller_core PUBLIC ${PROJECT_BINARY_DIR})

# The builtin library, compiled to IR and written out as a C file.
add_executable(embed_builtins src/builtins/embed/main.c src/builtins/embed/write.c)
target_link_libraries(embed_builtins cruller_core)
file(GLOB builtin_sources CONFIGURE_DEPENDS src/builtins/*.cl)
add_custom_command(OUTPUT builtin_image.c DEPENDS embed_builtins ${builtin_sources}
                   COMMAND embed_builtins ${PROJECT_SOURCE_DIR}/src/builtins/library.cl
                           builtin_image.c)

include(src/front/spirv/names.cmake)
cruller_library(cruller_compiler front/spirv front/llvm builtins machine amd amd/isa amd/codegen
                amd/object intel intel/isa intel/codegen intel/object compiler)
target_sources(cruller_compiler PRIVATE ${PROJECT_BINARY_DIR}/builtin_image.c)
target_link_libraries(cruller_compiler PUBLIC cruller_core)
set_source_files_properties(src/compiler/api.c PROPERTIES
                            COMPILE_DEFINITIONS CRULLER_VERSION="${PROJECT_VERSION}")

# The library that hosts link. A partial link makes one object of what the API reaches, in which
# every other symbol becomes local, so that not even the static library clashes with a host's names.
add_custom_command(OUTPUT cruller.o DEPENDS cruller_compiler cruller_core VERBATIM
                   COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -u cruller_compile -o cruller.o
                           $<TARGET_FILE:cruller_compiler> $<TARGET_FILE:cruller_core>
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cruller_* cruller.o)
add_library(cruller_static STATIC cruller.o)
add_library(cruller_shared SHARED cruller.o)
add_dependencies(cruller_shared cruller_static) # so that one of them makes the object
set_target_properties(cruller_static cruller_shared PROPERTIES OUTPUT_NAME cruller LINKER_LANGUAGE C
                      INTERFACE_INCLUDE_DIRECTORIES $<INSTALL_INTERFACE:include>)
set_target_properties(cruller_static PROPERTIES EXPORT_NAME static)
set_target_properties(cruller_shared PROPERTIES EXPORT_NAME cruller VERSION ${PROJECT_VERSION}
                      SOVERSION 0)
target_link_libraries(cruller_static INTERFACE m Threads::Threads)
target_link_libraries(cruller_shared PRIVATE m Threads::Threads)

# Simulators, and readers of other compilers' binaries. Static libraries save start-up time.
find_library(MSGPACK NAMES libmsgpack-c.a libmsgpackc.a msgpack-c msgpackc REQUIRED)
find_library(YAML NAMES libyaml.a yaml REQUIRED)
find_library(JANSSON NAMES libjansson.a jansson REQUIRED)
cruller_library(cruller_tools sim amd/sim intel/sim inspect)
target_link_libraries(cruller_tools PUBLIC cruller_compiler ${MSGPACK} ${YAML} ${JANSSON})

# The report's page, style sheet and script become the C strings report_html, _css and _js.
foreach(kind html css js)
  set(page_file ${PROJECT_SOURCE_DIR}/src/inspect/page/report.${kind})
  add_custom_command(OUTPUT generated/report_${kind}.c DEPENDS ${page_file} scripts/embed.cmake
                     COMMAND ${CMAKE_COMMAND} -DINPUT=${page_file} -DNAME=report_${kind}
                             -DOUTPUT=generated/report_${kind}.c
                             -P ${PROJECT_SOURCE_DIR}/scripts/embed.cmake)
  target_sources(cruller_tools PRIVATE generated/report_${kind}.c)
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/run_opencl\\.c$")
add_library(cruller_cli OBJECT ${cli_sources})
target_link_libraries(cruller_cli PUBLIC cruller_tools)

function(cruller_dynamic_command name)
  add_executable(${name} src/cli/run_opencl.c)
  target_link_libraries(${name} cruller_cli ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE -no-pie) # nothing to relocate at start-up
endfunction()

# Loading libc and libm would be a sixth of an everyday compile. But only a dynamically linked
# program can open an OpenCL driver, so the static command has a twin for that.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES -static ${MSGPACK} ${YAML} ${JANSSON} m)
check_c_source_compiles("int main(void) { return 0; }" CAN_LINK_STATICALLY)
unset(CMAKE_REQUIRED_LIBRARIES)
if(CRULLER_STATIC AND CAN_LINK_STATICALLY)
  add_executable(cruller src/cli/static/run_opencl.c)
  target_link_libraries(cruller cruller_cli)
  target_link_options(cruller PRIVATE -static)
  cruller_dynamic_command(cruller-dynamic)
  add_dependencies(cruller cruller-dynamic)
else()
  cruller_dynamic_command(cruller)
endif()

# The OpenCL driver. Its calls to itself must not go to the loader, which has the same names, and
# it stays loaded because its threads may outlive a dlclose().
file(GLOB driver_sources CONFIGURE_DEPENDS src/opencl/*.c)
add_library(cruller-opencl MODULE ${driver_sources})
target_link_libraries(cruller-opencl cruller_tools)
target_link_options(cruller-opencl PRIVATE LINKER:-Bsymbolic,--exclude-libs,ALL,-z,nodelete,-z,defs)
file(GENERATE OUTPUT cruller.icd CONTENT "$<TARGET_FILE:cruller-opencl>\n")

add_custom_target(product DEPENDS cruller cruller-opencl cruller_static cruller_shared)
include(packaging/install.cmake)

# For the comparison with ACO.
find_library(VULKAN vulkan)
if(VULKAN)
  add_executable(time_shader EXCLUDE_FROM_ALL bench/time_shader.c)
  target_link_libraries(time_shader cruller_compiler ${VULKAN})
endif()

if(CRULLER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  add_subdirectory(tests/parsers)
endif()
