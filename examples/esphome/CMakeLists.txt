cmake_minimum_required(VERSION 3.20)
project(esphome LANGUAGES C)

set(KEYS "" CACHE PATH "The folder with psk.bin, 32 random bytes")
if(NOT EXISTS "${KEYS}/psk.bin")
  message(FATAL_ERROR "Set KEYS to a folder with psk.bin; README.md says how to make one")
endif()
file(READ "${KEYS}/psk.bin" psk HEX)
string(REGEX REPLACE ".." "0x\\0, " psk "${psk}")
file(CONFIGURE OUTPUT psk.h CONTENT "static const uint8_t psk[] = {${psk}};\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${KEYS}/psk.bin")

add_subdirectory(../.. tinlatch EXCLUDE_FROM_ALL)
add_subdirectory(../boards boards)

add_executable(esphome device.c)
target_include_directories(esphome PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(esphome PRIVATE -Wall -Wextra $<$<BOOL:${TINLATCH_WERROR}>:-Werror>)
target_link_libraries(esphome PRIVATE tinlatch::tinlatch board)
