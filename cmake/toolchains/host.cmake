# The machine that builds.
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
