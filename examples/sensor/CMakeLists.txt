cmake_minimum_required(VERSION 3.20)
project(sensor LANGUAGES C)

set(KEYS "" CACHE PATH "The folder with keys.h, which `tinlatch provision` writes")
if(NOT BOARD STREQUAL microbit OR NOT EXISTS "${KEYS}/keys.h")
  message(FATAL_ERROR "Set BOARD to microbit, and KEYS to a folder with keys.h; see README.md")
endif()

add_subdirectory(../.. tinlatch EXCLUDE_FROM_ALL)
add_subdirectory(../boards boards)

add_executable(sensor sensor.c hardware.c)
target_include_directories(sensor PRIVATE ${KEYS})
target_compile_options(sensor PRIVATE -Wall -Wextra $<$<BOOL:${TINLATCH_WERROR}>:-Werror>)
target_link_libraries(sensor PRIVATE tinlatch::tinlatch board)
