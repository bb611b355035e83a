cmake_minimum_required(VERSION 4.4)
project(weft VERSION 0.1.0 LANGUAGES C DESCRIPTION "A tracer for hybrid MPI + OpenMP programs")

# Clang builds weft for the linter and the fuzzer.
set(oldest_GNU 16)
set(oldest_Clang 19)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "weft needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, but "
          "${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_VERSION}. Name another in CC, and configure "
          "with --fresh.")
endif()

include(CTest)
option(WEFT_STRICT "Treat warnings as errors" OFF)
option(WEFT_RECORDER "Build the recording libraries; the converters alone need no MPI" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WEFT_STRICT})
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, so both find their parts alike.
set(WEFT_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(WEFT_LIB_DIR ${PROJECT_BINARY_DIR}/lib)

add_library(weft_options INTERFACE)
target_include_directories(weft_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(weft_options INTERFACE _GNU_SOURCE WEFT_VERSION="${PROJECT_VERSION}")
target_compile_options(weft_options INTERFACE
  -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wundef -Wvla -Wno-unused-parameter
  -fno-math-errno) # so that rounding is one instruction

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Without the first, a prefetch for writing only reads. Without the second, GCC clears a small
  # struct with `rep stos`, which takes as long as all the rest of an event.
  target_compile_options(weft_options INTERFACE
    -mprfchw $<$<C_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# The steps of one event lie in many files, and gain from being inlined across them.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_optimize_links)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_optimize_links})
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELWITHDEBINFO ${can_optimize_links})

add_subdirectory(libtrace)
add_subdirectory(converters)
if(WEFT_RECORDER)
  add_subdirectory(libruntime)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
include(packaging/packaging.cmake)
