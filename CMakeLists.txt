cmake_minimum_required(VERSION 3.20)
project(tinlatch VERSION 0.1.0 LANGUAGES C)

include(cmake/backend.cmake)

option(TINLATCH_WERROR "Treat warnings as errors" OFF)

function(tinlatch_library name)
  add_library(${name} STATIC ${ARGN})
  add_library(tinlatch::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC include PRIVATE src)
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${name} PRIVATE
      -ffreestanding -fno-stack-protector -ffunction-sections -fdata-sections
      "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wshadow;-Wvla>"
      $<$<BOOL:${TINLATCH_WERROR}>:-Werror>)
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
endfunction()

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)
file(GLOB legacy_sources CONFIGURE_DEPENDS src/legacy/*.c)
list(REMOVE_ITEM core_sources ${legacy_sources})
tinlatch_library(tinlatch ${core_sources} ${backend_sources})
tinlatch_library(tinlatch-legacy ${legacy_sources} ${legacy_backend_sources})
target_link_libraries(tinlatch-legacy PUBLIC tinlatch)

if(TINLATCH_STACK_WIPE)
  target_compile_definitions(tinlatch PRIVATE TNL_STACK_WIPE=${TINLATCH_STACK_WIPE})
endif()

if(SKBUILD)
  add_subdirectory(python)
endif()
