# The only code that is linked with PETSc. ../loader.cpp holds a copy of the library that this makes.
find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_search_module(PETSC IMPORTED_TARGET PETSc petsc)
endif()
if(PETSC_FOUND)
  include(CheckSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::PETSC MPI::MPI_C)
  set(CMAKE_REQUIRED_DEFINITIONS -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
  # PETSc's headers themselves refuse another MPI than their own.
  check_source_compiles(CXX [[
    #include <petscmat.h>
    int main() {
      PetscInt index = 0;
      PetscScalar scalar = 0;
      int *narrow = &index;
      double *real = &scalar;
      return MatMumpsGetInfog(nullptr, 1, narrow) + (*real > 0);
    }]] PETSC_SUITS)
endif()
if(NOT PETSC_SUITS)
  unset(PETSC_SUITS CACHE)
  message(WARNING "pkg-config finds no PETSc for this MPI with MUMPS, real doubles and 32-bit "
                  "indices (libpetsc-real-dev). Solves that need it will stop with an error.")
  return()
endif()

add_library(fusion_petsc MODULE defaults.cpp engine.cpp matrices.cpp session.cpp)
target_include_directories(fusion_petsc PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(fusion_petsc PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_options(fusion_petsc PRIVATE -O1 -fvisibility=hidden)
target_link_libraries(fusion_petsc PRIVATE PkgConfig::PETSC MPI::MPI_C)

set(plugin ${CMAKE_CURRENT_BINARY_DIR}/libfusion_petsc.so)
add_dependencies(fusion_runtime fusion_petsc)
set_source_files_properties(../loader.cpp TARGET_DIRECTORY fusion_runtime
  PROPERTIES COMPILE_DEFINITIONS FUSION_PETSC_PLUGIN="${plugin}" OBJECT_DEPENDS ${plugin})
