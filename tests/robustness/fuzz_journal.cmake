# Every build compiles the fuzzer's code, and scripts/sanitize links it with libFuzzer.
option(WEFT_FUZZER "Link the journal fuzzer, which needs Clang" OFF)
if(WEFT_FUZZER)
  add_executable(fuzz_journal ${CMAKE_CURRENT_LIST_DIR}/fuzz_journal.c)
  target_link_options(fuzz_journal PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz_journal OBJECT ${CMAKE_CURRENT_LIST_DIR}/fuzz_journal.c)
endif()
target_link_libraries(fuzz_journal PRIVATE weft_trace)
