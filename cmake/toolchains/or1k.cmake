# OpenRISC 1000, big-endian, with l.mul and l.addc and no other optional instruction.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR or1k)
set(CMAKE_C_COMPILER or1k-elf-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_FLAGS_INIT "-mhard-mul -msoft-div")
set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "Build type")
