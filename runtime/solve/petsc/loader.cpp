// A program carries the plug-in's file within it. So it needs nothing of fusionc's once it is
// built, wherever it is copied to, and can never meet a plug-in of another version.
#include "solve/petsc/loader.h"

#include "core/error.h"
#include "solve/backend.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef FUSION_PETSC_PLUGIN
#define PLUGIN_BYTES ".incbin \"" FUSION_PETSC_PLUGIN "\"\n"
#else
#define PLUGIN_BYTES ""
#endif

asm(".pushsection .rodata\n"
    "fusion_petsc_begin:\n" PLUGIN_BYTES "fusion_petsc_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char fusion_petsc_begin[], fusion_petsc_end[];

namespace fusion::solve::petsc {
namespace {

/// The file is in memory, and stays open so that no other takes its name.
std::string make_file(std::string_view bytes) {
  const int file = memfd_create("fusion-petsc", MFD_CLOEXEC);
  while (file >= 0 && !bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR)
      break;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  if (!bytes.empty())
    throw Error::from_line(fmt::format("its plug-in cannot be unpacked ({})", std::strerror(errno)),
                           exit_failure);
  // A debugger opens the same path, and would take `self` to mean itself.
  std::error_code ignored;
  return fmt::format("/proc/{}/fd/{}",
                     std::filesystem::read_symlink("/proc/self", ignored).string(), file);
}

/// These libraries would start a thread for every core on every rank. An OpenBLAS that is built on
/// OpenMP ignores this, and shares the run's own threads. The user's settings stand.
void restrain_threads() {
  setenv("OPENBLAS_NUM_THREADS", "1", 0);
  setenv("SCOTCH_PTHREAD_NUMBER", "1", 0);
}

const Plugin *open_plugin() {
  const std::string_view bytes(fusion_petsc_begin, fusion_petsc_end);
  if (bytes.empty())
    throw Error::from_line("the runtime was built where there was no PETSc with MUMPS for its MPI; "
                           "put one on PKG_CONFIG_PATH, and build again",
                           exit_failure);
  restrain_threads();
  static const std::string file = make_file(bytes);
  void *library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void *plugin = library ? dlsym(library, "fusion_petsc_plugin") : nullptr;
  if (!plugin)
    throw Error::from_line(
        fmt::format("{}; install the PETSc that the program was built with, or add its folder to "
                    "LD_LIBRARY_PATH",
                    dlerror()),
        exit_failure);
  return static_cast<const Plugin *>(plugin);
}

} // namespace

const Plugin &load_plugin(Communicator &ranks) {
  static const Plugin *plugin = nullptr;
  try {
    ranks.together([] { plugin = plugin ? plugin : open_plugin(); });
  } catch (const Error &error) {
    throw Failure{Failure::unavailable, fmt::format("PETSc cannot be loaded: {}", error.what())};
  }
  return *plugin;
}

} // namespace fusion::solve::petsc
