# The runtime is a project of its own: the compiler that builds users' programs builds it.
cmake_minimum_required(VERSION 3.22)
# FindHDF5 needs C enabled.
project(fusion_runtime LANGUAGES C CXX)

option(FUSION_WERROR "Treat warnings as errors" OFF)
option(FUSION_BUILD_TESTS "Build the runtime's unit tests" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_program(CCACHE ccache)
if(CCACHE)
  cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH checkout)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${checkout} ${CCACHE})
endif()

include(cmake/Dependencies.cmake)

add_compile_options(-O2 -ffp-contract=off -Wall -Wextra $<$<BOOL:${FUSION_WERROR}>:-Werror>)
include(cmake/Sanitize.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp comm/*.cpp io/*.cpp profile/*.cpp sweep/*.cpp
  spectral/*.cpp plan/*.cpp solve/*.cpp interp/*.cpp checkpoint/*.cpp lines/*.cpp slices/*.cpp
  run/*.cpp host/*.cpp)
list(FILTER sources EXCLUDE REGEX "/solve/petsc/plugin/[^/]+$")
add_library(fusion_runtime STATIC ${sources})
target_include_directories(fusion_runtime PUBLIC include .)
target_include_directories(fusion_runtime SYSTEM PUBLIC ${include_folders})
target_compile_definitions(fusion_runtime PUBLIC ${definitions})
target_compile_options(fusion_runtime PRIVATE -fvisibility-inlines-hidden)
target_link_libraries(fusion_runtime PUBLIC ${libraries} MPI::MPI_C OpenMP::OpenMP_CXX)
# Each of these holds a large header-only library, and runs once.
set_source_files_properties(core/command_line.cpp io/params_file.cpp plan/forecast_json.cpp
  profile/report_file.cpp profile/trace.cpp io/checkpoint_manifest.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${FUSION_SANITIZE}>>:-O1>)
# Their vectors never cross a call, and they fuse multiply-adds, as FFTW may.
set_source_files_properties(spectral/taps.cpp profile/roofs.cpp
  PROPERTIES COMPILE_OPTIONS "-Wno-psabi;-ffp-contract=fast")
# Nor do those of the line kernels and of exact sums.
file(GLOB line_kernels solve/banded/*.cpp solve/chains/*.cpp solve/spectral/*.cpp lines/*.cpp interp/*.cpp)
set_source_files_properties(${line_kernels} core/exact_sum.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
if(FUSION_SANITIZE)
  # Unoptimised, most of a file's time goes on these.
  target_precompile_headers(fusion_runtime PRIVATE <algorithm> <chrono> <complex> <filesystem>
    <functional> <map> <memory> <ranges> <vector> <fmt/format.h>)
  set_source_files_properties(spectral/taps.cpp profile/roofs.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()

add_subdirectory(solve/petsc/plugin)

# What `mpicxx -fopenmp program.o libfusion_runtime.a` needs besides, one argument a line.
set(link_flags ${libraries})
foreach(library IN LISTS libraries)
  cmake_path(GET library PARENT_PATH folder)
  if(IS_ABSOLUTE "${folder}" AND NOT folder MATCHES "^(/usr)?/lib(64|/[^/]+-linux-gnu)?$")
    list(APPEND link_flags "-Wl,-rpath,${folder}")
  endif()
endforeach()
list(REMOVE_DUPLICATES link_flags)
# The driver compiles and links in one command, so these sanitize a program's own code too.
list(APPEND link_flags ${sanitizer_flags})
list(JOIN link_flags "\n" link_flags)
file(GENERATE OUTPUT link-flags.txt CONTENT "${link_flags}\n")
# What the driver needs to know of this build.
find_program(mpicxx ${MPI_CXX_COMPILER} NO_CACHE)
file(GENERATE OUTPUT facts.txt CONTENT "mpicxx=${mpicxx}
cxx=${CMAKE_CXX_COMPILER}
CLI=${CLI11_INCLUDE_DIR}
toml++=${TOML_INCLUDE_DIR}
nlohmann=${JSON_INCLUDE_DIR}
fmt=${FMT_INCLUDE_DIR}
xxhash.h=${XXHASH_INCLUDE_DIR}
")

if(FUSION_BUILD_TESTS)
  enable_testing()
  add_subdirectory(../test/runtime test)
endif()

if(FUSION_BUILD_TESTS OR FUSION_SANITIZE)
  foreach(name IN ITEMS command_line params_file values)
    fusion_fuzzer(${name} fusion_runtime)
    target_compile_options(fuzz-${name} PRIVATE -O0)
  endforeach()
endif()
