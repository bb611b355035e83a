# weft.h and weft.f90, and the files through which CMake and pkg-config find them. These use
# relative paths, so they work in the build tree and in an installation that has been moved.
include(CMakePackageConfigHelpers)
foreach(file weft.h weft.f90)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${file} ${PROJECT_BINARY_DIR}/include/${file} COPYONLY)
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/weft.pc.in ${WEFT_LIB_DIR}/pkgconfig/weft.pc @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/weftConfig.cmake.in
               ${WEFT_LIB_DIR}/cmake/weft/weftConfig.cmake @ONLY)
write_basic_package_version_file(${WEFT_LIB_DIR}/cmake/weft/weftConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include DESTINATION .)
install(DIRECTORY ${WEFT_LIB_DIR}/pkgconfig ${WEFT_LIB_DIR}/cmake DESTINATION lib)
