# page.c embeds the files of the page.
file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/page.c PROPERTIES
  OBJECT_DEPENDS "${page_files}"
  COMPILE_DEFINITIONS "PAGE_FOLDER=\"${CMAKE_CURRENT_LIST_DIR}/page\"")
