cmake_minimum_required(VERSION 3.22)
# MLIR's package files need C enabled.
project(fusionc VERSION 0.1.0 LANGUAGES C CXX)

option(FUSION_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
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

# `runtime/` is a project of its own, since it is built by the compiler that builds users' programs.
add_subdirectory(compiler)
