# omp-tools.h lies among Clang's own headers, which must not shadow the compiler's.
file(GLOB clang_includes /usr/lib/llvm-*/lib/clang/*/include)
find_file(OMP_TOOLS_HEADER omp-tools.h HINTS ${clang_includes} REQUIRED
          DOC "omp-tools.h of LLVM's OpenMP runtime")
configure_file(${OMP_TOOLS_HEADER} ${PROJECT_BINARY_DIR}/ompt/omp-tools.h COPYONLY)

# What loads into the traced program. It needs libc alone.
file(GLOB sources CONFIGURE_DEPENDS *.c openmp/*.c)
add_library(weft_recorder OBJECT ${sources} ${PROJECT_SOURCE_DIR}/libtrace/journal/writer.c)
# Link-time optimization would part versioned symbols from their functions.
set_target_properties(weft_recorder PROPERTIES POSITION_INDEPENDENT_CODE ON
  INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF INTERPROCEDURAL_OPTIMIZATION_RELWITHDEBINFO OFF)
target_include_directories(weft_recorder SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/ompt)
target_link_libraries(weft_recorder PUBLIC weft_options Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(weft_recorder PUBLIC -ftls-model=initial-exec)
target_link_options(weft_recorder INTERFACE LINKER:-z,nodelete)

# `--detail runtime` preloads the second library in place of the first, so it is free when off.
add_library(weft_library SHARED)
add_library(weft_detail_library SHARED detail/entry_points.c)
set_target_properties(weft_library PROPERTIES OUTPUT_NAME weft)
set_target_properties(weft_detail_library PROPERTIES OUTPUT_NAME weft-detail)
foreach(library weft_library weft_detail_library)
  target_link_libraries(${library} PRIVATE weft_recorder)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${WEFT_LIB_DIR})
  install(TARGETS ${library} DESTINATION lib)
  add_dependencies(weft ${library})
endforeach()

# `weft run` reads the same settings, clock and job as the library.
file(GLOB launcher_sources CONFIGURE_DEPENDS launcher/*.c)
target_sources(weft PRIVATE ${launcher_sources} settings.c clock.c job.c)

# A collector with a folder of its own adds itself in a .cmake file there.
file(GLOB_RECURSE additions CONFIGURE_DEPENDS *.cmake ${PROJECT_SOURCE_DIR}/mpi/*.cmake)
foreach(addition IN LISTS additions)
  include(${addition})
endforeach()
