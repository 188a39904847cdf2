# Cortex-M0 and M0+.
set(cpu cortex-m0plus)
include(${CMAKE_CURRENT_LIST_DIR}/arm-none-eabi.cmake)
