# The fake GPU, under the names of the driver and of CUPTI.
if(TARGET weft_cupti_headers)
  pkg_check_modules(FAKE_GPU REQUIRED IMPORTED_TARGET glib-2.0 libelf)
  add_library(fake_gpu SHARED ${CMAKE_CURRENT_LIST_DIR}/fake_driver.c
              ${CMAKE_CURRENT_LIST_DIR}/fake_cupti.c)
  target_link_libraries(fake_gpu PRIVATE weft_options weft_cupti_headers PkgConfig::FAKE_GPU)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/fake-gpu)
  set_target_properties(fake_gpu PROPERTIES OUTPUT_NAME cuda C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${folder})
  file(STRINGS ${CUDA_INCLUDE_DIR}/cuda.h version REGEX "^#define CUDA_VERSION ")
  string(REGEX REPLACE ".* ([0-9]+)[0-9][0-9][0-9]" "\\1" major ${version})
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK libcuda.so ${folder}/libcupti.so.${major} SYMBOLIC)
endif()
