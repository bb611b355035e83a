add_executable(generate_journal ${CMAKE_CURRENT_LIST_DIR}/generate_journal.c
               ${PROJECT_SOURCE_DIR}/libtrace/journal/writer.c)
target_link_libraries(generate_journal PRIVATE weft_trace)
