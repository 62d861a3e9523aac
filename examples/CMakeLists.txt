# The examples in C, built against an installed Cruller:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(cruller_examples C)

find_package(cruller REQUIRED)
add_executable(jit jit.c)
target_link_libraries(jit cruller::static)

find_package(OpenCL)
if(OpenCL_FOUND)
  add_executable(load_opencl load_opencl.c)
  target_link_libraries(load_opencl cruller::cruller OpenCL::OpenCL)
endif()

find_path(HIP_INCLUDE hip/hip_runtime_api.h PATHS /opt/rocm/include)
find_library(HIP_LIBRARY amdhip64 PATHS /opt/rocm/lib)
if(HIP_INCLUDE AND HIP_LIBRARY)
  add_executable(load_hip load_hip.c)
  target_include_directories(load_hip SYSTEM PRIVATE ${HIP_INCLUDE})
  target_link_libraries(load_hip cruller::cruller ${HIP_LIBRARY})
endif()
