pkg_check_modules(INFO_LIBS REQUIRED IMPORTED_TARGET libdw libelf)
target_link_libraries(weft PRIVATE PkgConfig::INFO_LIBS)
if(WEFT_RECORDER)
  find_package(MPI REQUIRED COMPONENTS C)
  target_include_directories(weft SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
endif()
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/build.c PROPERTIES COMPILE_DEFINITIONS
  "WEFT_RECORDER=$<BOOL:${WEFT_RECORDER}>;WEFT_HAS_CUPTI=$<TARGET_EXISTS:weft_cupti_headers>")
