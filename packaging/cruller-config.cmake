# Gives cruller::cruller, the shared library, and cruller::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/cruller-targets.cmake")
