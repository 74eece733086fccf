// An engine as all the ranks see it. Only those that have rows call PETSc, many of whose solvers
// fail on a rank with none, and every rank learns what came of it.
#pragma once

#include "solve/backend.h"
#include "solve/petsc/gathering.h"

namespace fusion::solve::petsc {

/// Its calls are collective, and throw `Failure`.
class SharedEngine {
public:
  SharedEngine(const System &system, Communicator &ranks) : system(system), ranks(ranks) {}

  /// Loads and starts PETSc, unless an earlier call in this process has.
  void start(const OptionValues &global_options);
  /// Returns the tolerances that the user's options make of these.
  Tolerances set_up(Problem problem, const Recipe &recipe, Tolerances tolerances);
  /// As `Engine::solve`.
  Verdict solve(std::span<const double> right_side, std::span<double> solution, double reduction,
                Index most_iterations);

  std::optional<Index> factor_entries() const { return entries; }

private:
  void choose_workers(bool has_rows);
  /// Runs an action, after which all ranks know whether PETSc has met an error on any.
  void guarded(const std::function<void()> &action);
  /// Runs an action where there is an engine, and gives every rank the verdict.
  Verdict work(const std::function<Verdict()> &action);
  /// PETSc reads some options only when it solves, so this waits until it has, or has failed.
  void warn_of_unused_options();

  const System &system;
  Communicator &ranks;
  const Plugin *plugin = nullptr;
  std::unique_ptr<Communicator> workers;
  int first_worker = 0;
  int first_failure = 0; ///< A member, since its reduction may be left unfinished.
  std::unique_ptr<Engine> engine;
  std::optional<Gathering> gathering;
  std::optional<Index> entries;
  std::optional<OptionValues> options; ///< The user's, in the last set-up.
  bool options_are_checked = false;
};

} // namespace fusion::solve::petsc
