add_executable(write_twice ${CMAKE_CURRENT_LIST_DIR}/write_twice.c)
target_link_libraries(write_twice PRIVATE weft_trace)
