# Cortex-M4, without the FPU.
set(cpu cortex-m4)
set(TINLATCH_BACKEND armv7em CACHE STRING "A folder in src/arch")
include(${CMAKE_CURRENT_LIST_DIR}/arm-none-eabi.cmake)
