# Cortex-M4, without the FPU.
set(cpu cortex-m4)
include(${CMAKE_CURRENT_LIST_DIR}/arm-none-eabi.cmake)
