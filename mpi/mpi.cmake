# Only the header: the library finds the program's own MPI when that is first called.
find_package(MPI REQUIRED COMPONENTS C)
file(GLOB mpi_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(weft_recorder PRIVATE ${mpi_sources})
target_include_directories(weft_recorder SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
