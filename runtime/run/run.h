// All the state of one run on one rank, from the options to the report.
#pragma once

#include "checkpoint/checkpoints.h"
#include "comm/array_redistribution.h"
#include "core/command_line.h"
#include "interp/scheme.h"
#include "io/input.h"
#include "io/results.h"
#include "profile/progress.h"
#include "profile/timers.h"
#include "run/arrays.h"
#include "slices/slices.h"
#include "solve/banded/buffer.h"
#include "solve/solvers.h"
#include "spectral/transforms.h"
#include "sweep/tuning.h"

namespace fusion {

class Understudy;

/// What steers the run of a library.
class Host {
public:
  virtual ~Host() = default;

  virtual void await(Index step, double time, Items<OutputItem> fields) = 0;
  /// Gives false before the first wait, when it is a checkpoint that restores.
  virtual bool restore(Array &array, std::string_view name) = 0;
  /// Whether the run has come to this step before.
  virtual bool revisits(Index step) = 0;
};

struct Context::State {
  /// Collective. Sets the params that the options give.
  State(const Program &program, Options options, std::shared_ptr<Communicator> ranks);

  /// Collective. Runs the program, and closes its outputs even if it fails.
  void simulate();
  /// Collective.
  Report report();

  Communicator &ranks() const { return domain.communicator(); }
  /// Chooses the layouts' grids, if that has not been done.
  void split();
  Index table_bytes() const;
  /// A dry run and a trial do not, and nor does a library with no `--out`.
  bool writes_results() const {
    return !understudy && options.trial_steps == 0 && !options.out.empty();
  }

  const Program &program;
  const Options options;
  const int threads;
  const sweep::Tuning tuning{program, options, threads};
  Params params;
  std::deque<std::vector<double>> lists;

  Workload workload;
  Domain domain;
  Memory memory;
  Lanes lanes{memory};
  Arrays arrays{domain, memory, lanes};
  std::vector<std::unique_ptr<Halo>> halos;
  std::deque<ArrayRedistribution> redistributions;
  std::vector<std::unique_ptr<Reduction>> reductions;
  spectral::Transforms transforms{memory};
  solve::banded::Buffer spectra{
      memory}; ///< For the first unknown of each `spectral` solve in turn.
  solve::Solvers solvers{options.solvers};
  interp::Schemes schemes;
  slices::Chains chains;
  std::map<std::pair<DatasetName, std::vector<std::string>>, Table> tables;
  Results results;
  std::vector<int> output_timers;

  Understudy *understudy = nullptr; ///< Only in a dry run.
  Host *host = nullptr;             ///< Only in a library.

  Timers timers;
  Progress progress;
  Checkpoints checkpoints{*this};
  std::string interruption; ///< Why and where the run stopped early, if it did.
  std::string line; ///< What `print` has been given since the last `end_line`, each after a space.

  /// The run's standing at some moment.
  struct Mark {
    double seconds;
    Traffic traffic;
    double waiting_seconds, idle_seconds, file_seconds;
  };
  Mark mark() const;
  bool is_stepping() const { return stepping_began && !stepping_ended; }
  Mark created;
  std::optional<Mark> stepping_began, stepping_ended;
  Index steps = 0; ///< Those of this job.
};

using Run = Context::State;

/// Collective. All of `run_main` but the start and end of MPI.
int run_command(const Program &program, int argc, const char *const *argv,
                const std::shared_ptr<Communicator> &ranks);

} // namespace fusion
