# The machine that builds, with the back end for 32-bit cores.
set(TINLATCH_BACKEND portable32 CACHE STRING "A folder in src/arch")
include(${CMAKE_CURRENT_LIST_DIR}/host.cmake)
