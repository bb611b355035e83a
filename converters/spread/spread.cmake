target_link_libraries(weft PRIVATE ${CMAKE_DL_LIBS})

if(WEFT_RECORDER)
  find_package(MPI REQUIRED COMPONENTS C)
  add_library(weft-spread MODULE ${CMAKE_CURRENT_LIST_DIR}/mpi_network.c)
  target_link_libraries(weft-spread PRIVATE weft_options MPI::MPI_C)
  target_include_directories(weft-spread SYSTEM PRIVATE ${GLIB_INCLUDE_DIRS})
  set_target_properties(weft-spread PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${WEFT_LIB_DIR}
                                               INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS weft-spread DESTINATION lib)
endif()
