# What is installed beside the programs, and the Debian package: `cpack` in the build folder.
set(man_page ${PROJECT_BINARY_DIR}/share/man/man1/weft.1.gz)
add_custom_command(OUTPUT ${man_page}
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/write-man-page $<TARGET_FILE:weft> ${man_page}
  DEPENDS weft ${CMAKE_CURRENT_LIST_DIR}/write-man-page ${CMAKE_CURRENT_LIST_DIR}/help-to-roff.awk
  VERBATIM)
add_custom_target(man_page ALL DEPENDS ${man_page})
install(FILES ${man_page} DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/completion.bash
        DESTINATION share/bash-completion/completions RENAME weft)
install(DIRECTORY docs examples DESTINATION share/doc/weft)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The weft developers" CACHE STRING "Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION
    "Records MPI and OpenMP programs without a rebuild, as OTF2. Converts the\n"
    "traces for Paraver and Perfetto, and reports where the time went.")
string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# weft records the MPI and the OpenMP runtime that the program brings.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, mpi-default-bin, otf2-tools, vite")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
