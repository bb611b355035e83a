# Only `weft run` reads the machine's topology.
if(WEFT_RECORDER)
  set(launcher_libraries hwloc>=2)
endif()
pkg_check_modules(COMMAND_LIBS REQUIRED IMPORTED_TARGET jansson zlib ${launcher_libraries})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/spread/mpi_network\\.c$")
add_executable(weft ${sources})
target_link_libraries(weft PRIVATE weft_trace PkgConfig::COMMAND_LIBS)
set_target_properties(weft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WEFT_BIN_DIR})
install(TARGETS weft DESTINATION bin)

# A sub-command that needs more than its C files says so in a .cmake file beside them.
file(GLOB_RECURSE additions CONFIGURE_DEPENDS *.cmake)
foreach(addition IN LISTS additions)
  include(${addition})
endforeach()
