# shellcheck shell=bash disable=SC2034 # Its variables are for scripts/setup.
# Gets the system packages from Debian or from conda-forge. `provide_packages` sets:
#   system_bin, llvm_bin   the folders of g++ and of LLVM's tools
#   tool_path              what to put at the front of PATH
#   python, mpicxx         those programs
#   cmake_hints            options that lead CMake to the libraries

debian_packages=(
  g++ gfortran cmake make ninja-build ccache pkg-config python3-venv
  libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools lld-22 clang-22 libomp-22-dev
  antlr4 libantlr4-runtime-dev libutf8proc-dev
  libopenmpi-dev openmpi-bin libhdf5-openmpi-dev libfftw3-dev libfftw3-mpi-dev
  libpetsc-real-dev libopenblas-openmp-dev libsleef-dev
  libcli11-dev libtomlplusplus-dev nlohmann-json3-dev libfmt-dev libxxhash-dev zlib1g-dev
  libgtest-dev clang-format-22 clang-tidy-22 shellcheck time
)
# To run the kernels of other processors.
cross_packages=(g++-aarch64-linux-gnu g++-powerpc64le-linux-gnu qemu-user)
mpich_packages=(libmpich-dev mpich libhdf5-mpich-dev)
sanitizer_packages=(libclang-rt-22-dev)

say() { echo "setup: $*"; }

fail() {
  echo "setup: error: $*" >&2
  exit 1
}

# is_current FILE TEXT: whether FILE, left by an earlier set-up, holds TEXT.
is_current() { [[ -f $1 && $(<"$1") == "$2" ]]; }

# Its caller tests its status, which turns `set -e` off, so each step is checked here.
use_debian() {
  command -v apt-get >/dev/null || return
  local package installed missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
  for package in "${debian_packages[@]}"; do
    grep -qFx "installed $package" <<<"$installed" || missing+=("$package")
  done
  if ((${#missing[@]})); then
    say "installing Debian's packages: ${missing[*]}"
    if ((EUID != 0)); then
      command -v sudo >/dev/null || { say "that needs root, and there is no sudo" && return 1; }
      apt=(sudo "${apt[@]}")
    fi
    # One unreachable source makes `update` fail, though the others may have all that is needed.
    "${apt[@]}" -qq update || true
    "${apt[@]}" -qq -y -o DPkg::Lock::Timeout=300 --no-install-recommends install "${missing[@]}" ||
      return
  fi
  system_bin=/usr/bin llvm_bin=/usr/lib/llvm-22/bin
  tool_path=$llvm_bin:$system_bin python=/usr/bin/python3 mpicxx=/usr/bin/mpicxx
  cmake_hints=()
}

# use_conda PREFIX
use_conda() {
  local prefix=$1 stamp=$1/conda-meta/fusionc-packages packages conda action=create
  if ! is_current "$stamp" "$(<environment.yml)"; then
    conda=$(type -P micromamba mamba conda | head -n 1) || true
    conda=${conda:-${MAMBA_EXE:-${CONDA_EXE:-}}}
    [[ -n $conda ]] || fail "neither Debian's packages nor conda-forge's can be installed." \
      "Run this with root or sudo on Debian 12, or install micromamba, mamba or conda."
    # `install` adds to an environment, where `env update` might remove the user's own packages.
    mapfile -t packages < <(sed -n '/^dependencies:/,$s/^  - //p' environment.yml)
    [[ -d $prefix/conda-meta ]] && action=install
    say "installing conda-forge's packages into $prefix: ${packages[*]}"
    "$conda" "$action" --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "${packages[@]}" || fail "conda-forge's packages cannot be installed"
    cp environment.yml "$stamp"
  fi
  system_bin=$prefix/bin llvm_bin=$prefix/bin
  tool_path=$prefix/bin:$prefix/libexec/llvm python=$prefix/bin/python3 mpicxx=$prefix/bin/mpicxx
  cmake_hints=("-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_BUILD_RPATH=$prefix/lib")
}

provide_packages() {
  local own=$PWD/build/conda active=${CONDA_PREFIX:-}
  # Many shells start in `base`, which nobody chose for this project.
  [[ ${CONDA_DEFAULT_ENV:-} == base ]] && active=
  case ${FUSION_PACKAGES:-} in
    debian) use_debian || fail "Debian's packages cannot be installed" ;;
    conda) use_conda "${active:-$own}" ;;
    "")
      if [[ -n $active || -f $own/conda-meta/fusionc-packages ]]; then
        use_conda "${active:-$own}"
      elif ! use_debian; then
        say "Debian's packages cannot be had here, so turning to conda-forge's"
        use_conda "$own"
      fi
      ;;
    *) fail "FUSION_PACKAGES is '$FUSION_PACKAGES'; expected debian or conda" ;;
  esac
}
