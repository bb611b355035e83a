file(GLOB gomp_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(weft_recorder PRIVATE ${gomp_sources})
target_link_options(weft_recorder INTERFACE
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/versions.map)
set_property(TARGET weft_recorder APPEND PROPERTY INTERFACE_LINK_DEPENDS
             ${CMAKE_CURRENT_LIST_DIR}/versions.map)
