// What every method of solution offers.
#pragma once

#include "solve/system.h"

#include <filesystem>
#include <memory>

namespace fusion::solve {

enum class Krylov : std::uint8_t { automatic, cg, gmres, none };

/// A method with its arguments, from the spec or from `--solver`. Defaults have been filled in.
struct Settings {
  Method method;
  /// Each system of a batch must bring its residual's norm below this part of its right side's.
  double rtol;
  /// If the compiler chose `rtol`, an iteration that rounding stops short of it has succeeded too.
  bool accept_rounding_floor;
  Index max_iterations;
  double eps;
  Krylov krylov;
  /// The spec's PETSc options, which have no prefix.
  std::string options;
  /// What followed `--` on the command line. Those with `prefix`, such as `phi_`, win over
  /// `options`.
  std::vector<std::string> command_line;
  std::string prefix;
};

struct Outcome {
  Index iterations; ///< The most that any system of the batch took; 0 if the method is direct.
  /// The largest ratio of a residual's norm to its right side's, the same on every rank. A direct
  /// method need measure it only in the first solve after each set-up.
  std::optional<double> residual;
  /// How many numbers a factorisation holds, on all ranks together, if the method has one.
  std::optional<Index> factor_entries = {};
};

/// Thrown by every rank at once. The solver then tries another method, or stops the run.
struct Failure {
  enum Kind : std::uint8_t { misfit, singular, not_finite, not_converged, unavailable } kind;
  /// The end of a sentence, such as "100 iterations did not reach rtol = 1e-10". That of a misfit
  /// names a term.
  std::string reason;
  /// Relative, as in `Outcome`. Without one the solver measures that of the unknowns as they stand.
  std::optional<double> residual = {};
};

/// Calls are collective over all ranks, and throw `Failure`. Buffers come from the run's `Memory`
/// at the first `set_up`; later calls allocate nothing of the problem's size.
///
/// No earlier call may change the bits of a solution, since a restart makes none of them. In a
/// reproducible program nor may the ranks, the threads or the split, unless the method is PETSc's.
class Backend {
public:
  virtual ~Backend() = default;

  /// Whether singular periodic and Neumann systems are to be made regular for this method, by a
  /// `Pin` in each. Otherwise it subtracts the constant that makes each solvable, and may give any
  /// of its solutions. Either way the solver then removes the mean.
  virtual bool pins() const = 0;
  /// Whether its solutions of those systems already have zero mean.
  virtual bool removes_means() const { return false; }

  /// Keeps nothing that refers to the inputs.
  virtual void set_up(const Operator &op, const Settings &settings) = 0;
  /// As `Solver::solve`. A right side that is zero gives zero. A NaN or infinity in a right side or
  /// a result is a failure, but not in a starting value, which is then ignored.
  virtual Outcome solve(std::span<Array *const> unknowns,
                        std::span<const Array *const> right_sides) = 0;
  /// Writes, beside the checkpoints, any file that spares a restart its set-up, and gives its path.
  virtual std::optional<std::filesystem::path> save_aid() { return std::nullopt; }
};

/// Room that serves all solves in turn: that of their spectra, and that of every transform.
struct SharedBytes {
  Index spectrum = 0, transforms = 0;
};

/// One method, or a family of them. Each lives in its own folder.
struct MethodEntry {
  /// The system outlives the back end. The layouts have been split.
  std::unique_ptr<Backend> (*make)(const System &system, Method method);
  /// About how many bytes the back end takes from `Memory` on the fullest of the ranks of `domain`,
  /// which may be imagined. It needs no MPI.
  Index (*forecast_bytes)(const System &system, Domain &domain, Method method);
  /// What it needs besides, if anything.
  SharedBytes (*forecast_shared)(const System &system, Domain &domain) = nullptr;
  /// Whether a regular system's unknowns and right sides may be in single precision.
  bool (*takes_singles)(const System &system, Domain &domain) = nullptr;
};

extern const MethodEntry banded_entry, spectral_entry, multigrid_entry, petsc_entry, chains_entry;

} // namespace fusion::solve
