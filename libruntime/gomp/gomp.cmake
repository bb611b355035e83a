file(GLOB gomp_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(weft_recorder PRIVATE ${gomp_sources})
# In every build type: a call that passes through must be a jump, or LLVM's runtime would take
# weft for the caller.
set_source_files_properties(${gomp_sources} PROPERTIES COMPILE_OPTIONS -O2)
target_link_options(weft_recorder INTERFACE
                    -Wl,--version-script=${CMAKE_CURRENT_LIST_DIR}/versions.map)
set_property(TARGET weft_recorder APPEND PROPERTY INTERFACE_LINK_DEPENDS
             ${CMAKE_CURRENT_LIST_DIR}/versions.map)
