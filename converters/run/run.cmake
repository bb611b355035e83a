# Without the recording libraries there is nothing to launch.
if(NOT WEFT_RECORDER)
  file(GLOB run_sources ${CMAKE_CURRENT_LIST_DIR}/*.c)
  set_source_files_properties(${run_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()
