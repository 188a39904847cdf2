# MSP430 with the 16-bit hardware multiplier, in the lower 64 kB.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR msp430)
find_program(CMAKE_C_COMPILER NAMES clang-19 clang REQUIRED)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
# The lab reads each function's parameter sizes from the debugging information.
set(CMAKE_C_FLAGS_INIT "--target=msp430 -g")
set(CMAKE_ASM_FLAGS_INIT "--target=msp430")
set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "Build type")
set(CMAKE_C_FLAGS_MINSIZEREL "-Oz -DNDEBUG" CACHE STRING "Flags of the default build type")
set(TINLATCH_BACKEND msp430 CACHE STRING "A folder in src/arch")
