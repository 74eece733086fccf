#include "comm/job.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fmt/format.h>
#include <mpi.h>
#include <mutex>
#include <omp.h>
#include <random>
#include <sched.h>
#include <thread>
#include <unistd.h>

namespace fusion {
namespace {

bool was_launched() {
  constexpr Text signs[] = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID"};
  return std::ranges::any_of(signs, [](Text name) { return std::getenv(name) != nullptr; });
}

/// A process on its own needs neither Open MPI's daemon nor its search for networks, which take
/// most of a short run's time. The user's own settings stand.
void hasten_lone_start() {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
}

/// Open MPI 4 keeps all of a user's jobs in one folder, and one that ends may remove it as
/// another starts. It makes and removes the one named here. launch.py does the same for `mpirun`.
void choose_own_session_folder() {
  std::filesystem::path base = "/tmp";
  for (Text name : {"TMPDIR", "OMPI_MCA_orte_tmpdir_base"})
    if (Text chosen = std::getenv(name); chosen && *chosen)
      base = chosen;
  base /= fmt::format("fusionc-mpi-{}-{:x}", getpid(), std::random_device()());
  setenv("OMPI_MCA_orte_top_session_dir", base.c_str(), 0);
}

/// OpenMP would give each rank every core that it may use, though other ranks may use them too.
void share_cores() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  cpu_set_t own;
  CPU_ZERO(&own);
  sched_getaffinity(0, sizeof own, &own);
  std::vector<int> users(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core)
    users[core] = CPU_ISSET(core, &own);
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  MPI_Comm_free(&node);
  int sharers = 1;
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &own))
      sharers = std::max(sharers, users[core]);
  if (!std::getenv("OMP_NUM_THREADS"))
    omp_set_num_threads(std::max(omp_get_num_procs() / sharers, 1));
}

} // namespace

Job::Job(int &argc, char **&argv) {
  if (!was_launched()) {
    hasten_lone_start();
    choose_own_session_folder();
  }
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  share_cores();
}

Job::~Job() { MPI_Finalize(); }

void abort_job(const Error &error) {
  // The first thread to come speaks for all, and never lets go.
  static std::mutex speaker;
  speaker.lock();
  int rank = 0, ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  // Often every rank has met the same fault. Then rank 0 ends the others before they repeat it.
  if (rank != 0)
    std::this_thread::sleep_for(std::chrono::seconds(2));
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", error.what());
  if (ranks > 1)
    MPI_Abort(MPI_COMM_WORLD, error.status);
  std::_Exit(error.status);
}

} // namespace fusion
