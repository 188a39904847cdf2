# Shared by the Cortex-M toolchain files, which set cpu.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
# Jump tables would call helpers in libgcc on ARMv6-M.
set(CMAKE_C_FLAGS_INIT "-mcpu=${cpu} -mthumb -mfloat-abi=soft -fno-jump-tables")
# These passes copy code even under -Os.
string(APPEND CMAKE_C_FLAGS_INIT " -fno-thread-jumps -fno-tree-pre -fno-reorder-blocks -fno-ipa-sra")
set(CMAKE_ASM_FLAGS_INIT "-mcpu=${cpu} -mthumb -mfloat-abi=soft")
set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "Build type")
