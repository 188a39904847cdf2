# Cortex-M4, without the FPU.
set(cpu cortex-m4)
set(TINLATCH_BACKEND armv7em CACHE STRING "A folder in src/arch")
set(TINLATCH_STACK_WIPE 272 CACHE STRING "Bytes of stack that arithmetic may soil")
include(${CMAKE_CURRENT_LIST_DIR}/arm-none-eabi.cmake)
