# conda-forge's counterparts of Debian's packages. `scripts/setup` installs them, without root.
name: fusionc
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The compiler
  - mlir=22
  - llvmdev=22
  - lld=22
  - clang=22
  - clangxx=22
  - antlr=4.13.1
  - antlr-cpp-runtime=4.13.1
  - libutf8proc
  - zlib
  - libxml2-devel
  # The runtime and generated programs
  - gcc=13
  - gxx=13
  - gfortran=13
  - openmpi
  - hdf5=*=mpi_openmpi_*
  - fftw=*=mpi_openmpi_*
  - petsc=*=real_*
  - libopenblas=*=openmp_*
  - liblapack
  - cli11
  - tomlplusplus
  - nlohmann_json
  - fmt
  - xxhash
  - sleef
  # Building, testing and linting
  - cmake>=3.24
  - make
  - ninja
  - pkg-config
  - ccache
  - python=3.11
  # antlr-cpp-runtime overwrites their headers and CMake files with those of this release.
  - gtest=1.11
  - gmock=1.11
  - clang-tools=22
  - shellcheck
  - time
