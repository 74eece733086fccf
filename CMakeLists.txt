cmake_minimum_required(VERSION 3.22)
# The Clang of its own MLIR builds the compiler, in half of GCC's time. CXX is for the runtime.
find_program(FUSION_CLANG clang++-22)
if(FUSION_CLANG AND NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER ${FUSION_CLANG})
endif()
# MLIR's package files need C enabled.
project(fusionc VERSION 0.1.0 LANGUAGES C CXX)

option(FUSION_WERROR "Treat warnings as errors" OFF)
option(FUSION_BUILD_TESTS "Compile the front end's fuzzer too" OFF)
option(FUSION_BUILD_RUNTIME "Build the runtime too; scripts/setup does that itself" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra $<$<BOOL:${FUSION_WERROR}>:-Werror>)

find_program(CCACHE ccache)
if(CCACHE)
  # These settings let ccache work with precompiled headers, and between checkouts.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

include(runtime/cmake/Require.cmake)
add_subdirectory(compiler)

# `runtime/` is a project of its own, since it is built by the compiler that builds users' programs.
if(FUSION_BUILD_RUNTIME)
  include(ExternalProject)
  string(REPLACE ";" "|" prefixes "${CMAKE_PREFIX_PATH};$ENV{CONDA_PREFIX}")
  ExternalProject_Add(runtime SOURCE_DIR ${PROJECT_SOURCE_DIR}/runtime LIST_SEPARATOR |
    BINARY_DIR ${PROJECT_BINARY_DIR}/runtime INSTALL_COMMAND "" BUILD_ALWAYS ON USES_TERMINAL_BUILD ON
    CMAKE_ARGS -DCMAKE_PREFIX_PATH=${prefixes} -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
               $<$<BOOL:$ENV{MPICXX}>:-DMPI_CXX_COMPILER=$ENV{MPICXX}>)
endif()

include(cmake/Install.cmake)
