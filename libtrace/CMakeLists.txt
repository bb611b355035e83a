pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(OTF2 REQUIRED IMPORTED_TARGET otf2>=3.0)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
find_library(IBERTY_LIBRARY iberty REQUIRED)

# Everything but the journal writer, which is built into the recording library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/journal/writer\\.c$")
add_library(weft_trace STATIC ${sources})
target_link_libraries(weft_trace
  PUBLIC weft_options PkgConfig::GLIB PkgConfig::OTF2 Threads::Threads m
  PRIVATE PkgConfig::ELFUTILS ${IBERTY_LIBRARY})
