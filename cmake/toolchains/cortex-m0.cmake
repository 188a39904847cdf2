# Cortex-M0 and M0+.
set(cpu cortex-m0plus)
set(TINLATCH_BACKEND armv6m CACHE STRING "A folder in src/arch")
set(TINLATCH_STACK_WIPE 320 CACHE STRING "Bytes of stack that arithmetic may soil")
include(${CMAKE_CURRENT_LIST_DIR}/arm-none-eabi.cmake)
