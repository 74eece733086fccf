// All that the runtime and its PETSc plug-in know of each other. Only the plug-in includes PETSc's
// headers, and it uses no code of the runtime.
#pragma once

#include "fusion/solve.h"

#include <functional>
#include <map>
#include <memory>
#include <mpi.h>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fusion::solve::petsc {

/// A real matrix in compressed rows.
struct SparseRows {
  int size() const { return static_cast<int>(starts.size()) - 1; }

  std::vector<int> starts = {0}, columns;
  std::vector<double> weights;
};

/// The rows of one unknown among a rank's.
struct Field {
  std::string name;
  int first, count;
};

/// One rank's part of a matrix that is the sum of the ranks' parts.
struct Subdomain {
  std::vector<int> nodes;   ///< The global number of each of its rows and columns.
  std::vector<int> anchors; ///< Rows that leave it regular when they are held fixed.
};

/// One rank's share of a system, whose rows are numbered rank by rank. Every rank has some.
struct Problem {
  int rows = 0;
  /// Its rows with global columns, or else its subdomain's matrix. Columns rise along a row, and
  /// the diagonal is among them.
  SparseRows matrix;
  std::optional<Subdomain> subdomain;
  /// If given, this collective product is the operator, and `matrix` only resembles it.
  std::function<void(const double *vector, double *product)> apply;
  std::vector<Field> fields;
  int block = 1; ///< The rows of each point.
};

/// Values by name, which has its dash and no prefix. A flag's value is empty.
using OptionValues = std::map<std::string, std::string>;

struct Tolerances {
  double relative, absolute;
  Index iterations;
};

/// How MUMPS orders its pivots, as its `ICNTL(7)`.
enum class Ordering : std::uint8_t {
  minimum_fill = 2,
  minimum_degree = 6, ///< That which sets dense rows aside.
  dissection = 7,     ///< MUMPS's own choice, which is this for all but small matrices.
};

struct Recipe {
  Method method;
  Ordering ordering;
  double eps;
  OptionValues options; ///< The user's, which win over all else.
};

/// How a call of the engine ended, which is the same on every rank.
struct Verdict {
  enum Kind : std::uint8_t { done, singular, out_of_memory, stopped } kind = done;
  std::string reason = {}; ///< In PETSc's words.
  Index iterations = 0;
};

/// One of PETSc's solvers. Its calls are collective. An error of PETSc's is a `std::runtime_error`,
/// perhaps on only some ranks, after which the engine can only be destroyed.
class Engine {
public:
  virtual ~Engine() = default;

  /// Keeps of the last set-up what cannot change a result. Returns the tolerances that the options
  /// make of these.
  virtual Tolerances configure(Problem problem, const Recipe &recipe, Tolerances defaults) = 0;
  /// Factors the matrix, or whatever else the preconditioner needs.
  virtual Verdict prepare() = 0;
  /// From zero, until the solver's own measure of the residual has fallen to `reduction` of itself.
  virtual Verdict solve(std::span<const double> right_side, std::span<double> solution,
                        double reduction, Index most_iterations) = 0;

  /// How many numbers MUMPS's factors hold, on all ranks together.
  virtual std::optional<Index> factor_entries() const = 0;
  /// The user's options that nothing has read on any rank.
  virtual std::vector<std::string> unused_options() const = 0;
};

struct Plugin {
  /// Collective, and only once. PETSc ends when MPI does. Returns the options that it has no use
  /// for.
  std::vector<std::string> (*start)(MPI_Comm ranks, const OptionValues &options);
  std::unique_ptr<Engine> (*make_engine)(MPI_Comm ranks);
};

} // namespace fusion::solve::petsc
