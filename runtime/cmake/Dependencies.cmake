# Finds what the runtime needs. It sets `libraries`, `include_folders` and `definitions`.
#
# An emitted project has the header-only libraries in `vendor/`, says whether its spec needs FFTW and
# SLEEF, and does without whatever else it can.
include(${CMAKE_CURRENT_LIST_DIR}/Require.cmake)
set(vendor ${PROJECT_SOURCE_DIR}/vendor)
set(definitions OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

set(MPI_CXX_SKIP_MPICXX ON)
if(MPI_CXX_COMPILER MATCHES "^(.*)mpi(cxx|c\\+\\+)([^/]*)$")
  set(MPI_C_COMPILER ${CMAKE_MATCH_1}mpicc${CMAKE_MATCH_3} CACHE STRING "")
endif()
find_package(MPI COMPONENTS C CXX)
fusion_require(MPI_FOUND MPI libopenmpi-dev openmpi)
find_package(OpenMP COMPONENTS CXX)
fusion_require(OpenMP_FOUND OpenMP libomp-22-dev llvm-openmp)

# Debian has an HDF5 for each MPI.
set(flavour openmpi)
if(MPI_C_INCLUDE_DIRS MATCHES "^/usr/(lib|include)/[^;]*(openmpi|mpich)" AND NOT HDF5_ROOT
   AND NOT DEFINED ENV{HDF5_ROOT})
  set(flavour ${CMAKE_MATCH_2})
  find_program(HDF5_C_COMPILER_EXECUTABLE h5pcc.${flavour})
  fusion_require(HDF5_C_COMPILER_EXECUTABLE "a parallel HDF5" libhdf5-${flavour}-dev hdf5=*=mpi_${flavour}_*)
endif()
set(HDF5_PREFER_PARALLEL ON)
# Asking the compiler wrapper gives the libraries as paths, which link-flags.txt needs.
set(HDF5_NO_FIND_PACKAGE_CONFIG_FILE ON)
# That wrapper cannot take a path with a space, so it is tried in a temporary folder.
set(binary_folder ${CMAKE_CURRENT_BINARY_DIR})
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_CURRENT_BINARY_DIR ${scratch})
find_package(HDF5 COMPONENTS C HL)
set(CMAKE_CURRENT_BINARY_DIR ${binary_folder})
file(REMOVE_RECURSE ${scratch})
fusion_require(HDF5_IS_PARALLEL "a parallel HDF5 (HDF5_ROOT may point at one)" libhdf5-${flavour}-dev
               hdf5=*=mpi_${flavour}_*)
find_package(ZLIB)
fusion_require(ZLIB_FOUND zlib zlib1g-dev zlib)
set(include_folders ${HDF5_INCLUDE_DIRS} ${ZLIB_INCLUDE_DIRS})
set(libraries ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES})
if(NOT libraries MATCHES "hdf5[^;/]*\\.a(;|$)")
  # A shared HDF5 brings its own dependencies, and naming them slows every link.
  list(FILTER libraries INCLUDE REGEX "hdf5[^/]*$")
endif()
list(APPEND libraries ${ZLIB_LIBRARIES} -l${CMAKE_DL_LIBS})

# use_header(NAME HEADER DEBIAN CONDA) and use_library(NAME LIBRARY DEBIAN CONDA)
macro(use_header name header debian conda)
  find_path(${name}_INCLUDE_DIR ${header} HINTS ${vendor})
  fusion_require(${name}_INCLUDE_DIR ${header} ${debian} ${conda})
  list(APPEND include_folders ${${name}_INCLUDE_DIR})
endmacro()
macro(use_library name library debian conda)
  find_library(${name}_LIBRARY ${library})
  fusion_require(${name}_LIBRARY lib${library} ${debian} ${conda})
  list(APPEND libraries ${${name}_LIBRARY})
endmacro()

use_header(CLI11 CLI/CLI.hpp libcli11-dev cli11)
use_header(TOML toml++/toml.h libtomlplusplus-dev tomlplusplus)
use_header(JSON nlohmann/json.hpp nlohmann-json3-dev nlohmann_json)
use_header(FMT fmt/format.h libfmt-dev fmt)
use_header(XXHASH xxhash.h libxxhash-dev xxhash)
if(EXISTS ${vendor})
  list(PREPEND include_folders ${vendor})
  list(APPEND definitions FMT_HEADER_ONLY XXH_INLINE_ALL)
else()
  use_library(FMT fmt libfmt-dev fmt)
  use_library(XXHASH xxhash libxxhash-dev xxhash)
endif()

find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
if(UTF8PROC_INCLUDE_DIR OR NOT EXISTS ${vendor})
  use_header(UTF8PROC utf8proc.h libutf8proc-dev libutf8proc)
  use_library(UTF8PROC utf8proc libutf8proc-dev libutf8proc)
else()
  list(APPEND definitions FUSION_WITHOUT_UTF8PROC)
endif()

find_path(FFTW_INCLUDE_DIR fftw3.h)
if(FFTW_INCLUDE_DIR OR FUSION_NEEDS_FFTW OR NOT EXISTS ${vendor})
  use_header(FFTW fftw3.h libfftw3-dev fftw)
  use_library(FFTW fftw3 libfftw3-dev fftw)
else()
  list(APPEND include_folders ${PROJECT_SOURCE_DIR}/spectral/absent)
endif()

if(FUSION_NEEDS_SLEEF OR NOT EXISTS ${vendor})
  use_library(SLEEF sleef libsleef-dev sleef)
endif()
