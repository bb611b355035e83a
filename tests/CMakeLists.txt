# Debian's python3-otf2 serves the system's interpreter only.
find_program(WEFT_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(module IN LISTS modules)
  string(REGEX REPLACE "test_([a-z0-9_]+)\\.py$" "\\1" name ${module})
  add_test(NAME ${name} COMMAND ${WEFT_PYTHON} -B -m pytest -q tests/${module}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT WEFT_BUILD=${PROJECT_BINARY_DIR})
endforeach()
# These measure planted delays and clock errors, which another test's load would add to.
set_tests_properties(analysis/delays mpi/mpi_clocks PROPERTIES RUN_SERIAL ON)

# An area that needs a compiled tool says so in a .cmake file in its folder.
file(GLOB_RECURSE additions CONFIGURE_DEPENDS *.cmake)
foreach(addition IN LISTS additions)
  include(${addition})
endforeach()
