find_library(CMOCKA cmocka REQUIRED)
include_directories(.)

# Each folder of unit/ is one part's tests: every *_test.c is a program, the other files its helpers.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(part ${folder} NAME)
  get_filename_component(stem ${source} NAME_WE)
  if(NOT TARGET ${part}_test_support)
    file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
    if(helpers)
      add_library(${part}_test_support STATIC ${helpers})
    else()
      add_library(${part}_test_support INTERFACE)
    endif()
    # The API's tests link as a host program does, which shows that the library needs no more.
    target_link_libraries(${part}_test_support INTERFACE ${CMOCKA}
                          $<IF:$<STREQUAL:${part},compiler>,cruller_compiler,cruller_tools>)
  endif()
  add_executable(${part}_${stem} ${source})
  target_link_libraries(${part}_${stem} ${part}_test_support)
  set(command $<TARGET_FILE:${part}_${stem}>)
  if(part STREQUAL opencl) # a host program like any other
    list(PREPEND command cruller exec --)
  endif()
  add_test(NAME ${part}_${stem} COMMAND ${command} WORKING_DIRECTORY ${folder})
endforeach()

find_library(MPFR mpfr REQUIRED)
target_link_libraries(builtins_test_support INTERFACE ${MPFR})
add_library(isa_test_support STATIC unit/support.c)
target_link_libraries(isa_test_support cruller_core ${CMOCKA})
target_link_libraries(amd_isa_test_support INTERFACE isa_test_support)
target_link_libraries(intel_isa_test_support INTERFACE isa_test_support)
find_library(OPENCL OpenCL REQUIRED)
target_link_libraries(opencl_test_support INTERFACE ${OPENCL})
target_link_libraries(opt_test_support INTERFACE ir_test_support)
foreach(test compiler_memory_test opencl_memory_test)
  target_sources(${test} PRIVATE unit/failing_memory.c)
  target_link_libraries(${test} ${CMAKE_DL_LIBS})
endforeach()

# Each file of cli/ is one test. They use NumPy, so the system's Python comes before any other.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${cli_tests})
  get_filename_component(stem ${script} NAME_WE)
  string(REPLACE "test_" "cli_" name ${stem})
  add_test(NAME ${name} COMMAND ${PYTHON} -B -m unittest ${stem}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CRULLER=$<TARGET_FILE:cruller>)
endforeach()

# Of the conformance tests: the API's, and a sample of the programs. `make conformance` has all.
add_test(NAME conformance_sample COMMAND ${PYTHON} -B -m conformance --sample 12 api build execute
         generated)
set_tests_properties(conformance_sample PROPERTIES COST 900 ENVIRONMENT
    "CRULLER=$<TARGET_FILE:cruller>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests:${PROJECT_SOURCE_DIR}/scripts")

# The longest, so it starts first.
set_tests_properties(cli_digests PROPERTIES COST 1000)
