# Each assembly file is empty unless it is for the core that is being compiled for.
set(tinlatch_c ${CMAKE_CURRENT_LIST_DIR}/src/tinlatch.c)
file(GLOB_RECURSE tinlatch_assembly ${CMAKE_CURRENT_LIST_DIR}/src/*.S)
