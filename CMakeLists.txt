cmake_minimum_required(VERSION 3.20)
project(tinlatch VERSION 0.1.0 LANGUAGES C)

include(cmake/backend.cmake)

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)
add_library(tinlatch STATIC ${core_sources} ${backend_sources})
add_library(tinlatch::tinlatch ALIAS tinlatch)
target_include_directories(tinlatch PUBLIC include PRIVATE src)
set_target_properties(tinlatch PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

if(TINLATCH_STACK_WIPE)
  target_compile_definitions(tinlatch PRIVATE TNL_STACK_WIPE=${TINLATCH_STACK_WIPE})
endif()

option(TINLATCH_WERROR "Treat warnings as errors" OFF)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(tinlatch PRIVATE
    -ffreestanding -fno-stack-protector -ffunction-sections -fdata-sections
    "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wshadow;-Wvla>"
    $<$<BOOL:${TINLATCH_WERROR}>:-Werror>)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  set_target_properties(tinlatch PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

if(SKBUILD)
  add_subdirectory(python)
endif()
