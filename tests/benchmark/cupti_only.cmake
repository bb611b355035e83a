# gpu_cost.py builds this with nvcc. It is here so that the compiler and the linter see it too.
if(TARGET weft_cupti_headers)
  add_library(cupti_only OBJECT ${CMAKE_CURRENT_LIST_DIR}/cupti_only.c)
  target_link_libraries(cupti_only PRIVATE weft_options weft_cupti_headers)
endif()
