add_executable(generate_trace ${CMAKE_CURRENT_LIST_DIR}/generate_trace.c)
target_link_libraries(generate_trace PRIVATE weft_trace)
