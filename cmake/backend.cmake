# Picks the back end and sets backend_sources and legacy_backend_sources. See src/arch/backend.h.
if(NOT TINLATCH_BACKEND)
  include(${CMAKE_CURRENT_LIST_DIR}/detect.cmake)
  tinlatch_detect_backend(TINLATCH_BACKEND)
endif()

set(arch ${PROJECT_SOURCE_DIR}/src/arch)
if(NOT IS_DIRECTORY ${arch}/${TINLATCH_BACKEND})
  message(FATAL_ERROR "TINLATCH_BACKEND is ${TINLATCH_BACKEND}, which is no folder in src/arch")
endif()

# Sets result to the back end's files under root, and those of portable32 whose stems it lacks.
function(tinlatch_backend_sources result root)
  file(GLOB sources CONFIGURE_DEPENDS ${root}/${TINLATCH_BACKEND}/*.[cS])
  file(GLOB portable_sources CONFIGURE_DEPENDS ${root}/portable32/*.c)
  foreach(source IN LISTS portable_sources)
    get_filename_component(stem ${source} NAME_WE)
    if(NOT sources MATCHES "/${stem}\\.[cS](;|$)")
      list(APPEND sources ${source})
    endif()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

tinlatch_backend_sources(backend_sources ${arch})
tinlatch_backend_sources(legacy_backend_sources ${PROJECT_SOURCE_DIR}/src/legacy/arch)

if(TINLATCH_BACKEND STREQUAL portable32)
  add_compile_definitions(TNL_PORTABLE32)
endif()

if("${backend_sources};${legacy_backend_sources}" MATCHES "\\.S(;|$)")
  tinlatch_enable_assembly()
endif()

if(TINLATCH_BACKEND STREQUAL armv6m)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-jump-tables>) # They would call into libgcc.
endif()

if(EXISTS ${arch}/${TINLATCH_BACKEND}/prelude.h)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-include${arch}/${TINLATCH_BACKEND}/prelude.h>")
endif()
