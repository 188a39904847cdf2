# Picks the back end and sets backend_sources and legacy_backend_sources. See src/arch/backend.h.
if(NOT TINLATCH_BACKEND)
  include(CheckSymbolExists)
  check_symbol_exists(__SIZEOF_INT128__ "" TINLATCH_HAS_INT128)
  if(TINLATCH_HAS_INT128)
    set(TINLATCH_BACKEND portable64)
  else()
    set(TINLATCH_BACKEND portable32)
  endif()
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

if("${backend_sources};${legacy_backend_sources}" MATCHES "\\.S(;|$)")
  enable_language(ASM)
endif()

if(EXISTS ${arch}/${TINLATCH_BACKEND}/prelude.h)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-include${arch}/${TINLATCH_BACKEND}/prelude.h>")
endif()
