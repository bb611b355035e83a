set(folder ${CMAKE_CURRENT_LIST_DIR})
target_sources(weft_recorder PRIVATE ${folder}/connector.c ${folder}/entry_points.c
               ${folder}/image.c ${folder}/ompt_target.c)

# Only CUPTI's headers are needed here. The library is loaded when a program uses a GPU.
option(WEFT_CUPTI "Time NVIDIA GPUs with CUPTI, if its headers are found" ON)
set(toolkits ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} /usr/local/cuda ${PROJECT_SOURCE_DIR}/build/cuda)
set(parts . extras/CUPTI targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
list(TRANSFORM parts APPEND /include)
find_path(CUPTI_INCLUDE_DIR cupti_activity.h HINTS ${toolkits} PATH_SUFFIXES ${parts})
find_path(CUDA_INCLUDE_DIR cuda.h HINTS ${toolkits} PATH_SUFFIXES ${parts})
if(WEFT_CUPTI AND CUPTI_INCLUDE_DIR AND CUDA_INCLUDE_DIR)
  message(STATUS "CUPTI: ${CUPTI_INCLUDE_DIR}")
  cmake_path(GET CUPTI_INCLUDE_DIR PARENT_PATH cupti_root)
  add_library(weft_cupti_headers INTERFACE)
  target_include_directories(weft_cupti_headers SYSTEM
                             INTERFACE ${CUPTI_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
  target_link_libraries(weft_recorder PRIVATE weft_cupti_headers)
  target_sources(weft_recorder PRIVATE ${folder}/cupti.c ${folder}/cupti_activities.c
                 ${folder}/cupti_calls.c)
  target_compile_definitions(weft_recorder PRIVATE WEFT_CUPTI_ROOT="${cupti_root}")
else()
  message(STATUS "No CUPTI: the host will time NVIDIA GPUs")
  target_sources(weft_recorder PRIVATE ${folder}/cupti_absent.c)
endif()
