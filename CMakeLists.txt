cmake_minimum_required(VERSION 3.20)
# The one place that holds the version: the Python package and the archive read this line.
project(tinlatch VERSION 0.2.0 LANGUAGES C)

include(cmake/compile.cmake)
include(cmake/backend.cmake)

function(tinlatch_library name)
  add_library(${name} STATIC ${ARGN})
  add_library(tinlatch::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE src)
  tinlatch_set_options(${name})
endfunction()

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c src/suites/*/*.c)
file(GLOB legacy_sources CONFIGURE_DEPENDS src/legacy/*.c)
list(FILTER core_sources EXCLUDE REGEX "/legacy/[^/]*$")
tinlatch_library(tinlatch ${core_sources} ${backend_sources})
tinlatch_library(tinlatch-legacy ${legacy_sources} ${legacy_backend_sources})
target_link_libraries(tinlatch-legacy PUBLIC tinlatch)

string(COMPARE EQUAL ${CMAKE_SOURCE_DIR} ${PROJECT_SOURCE_DIR} is_top_level)
option(TINLATCH_INSTALL "Install the libraries and headers" ${is_top_level})
if(SKBUILD AND is_top_level)
  add_subdirectory(python)
elseif(TINLATCH_INSTALL)
  include(cmake/install.cmake)
endif()
