// Band matrices and their LU factors, on memory that the caller keeps in cache. Any thread may call
// these kernels, and they know nothing of arrays or ranks.
//
// A line gets the same bits in any lane of either kind of group.
#pragma once

#include "lines/lanes.h"

#include <algorithm>

namespace fusion::solve::banded {

using namespace lines; // NOLINT(google-build-using-namespace): all here is written in its terms.

struct CellForm {
  int lanes;
  bool is_complex;

  /// In reals, as are all sizes here.
  Index size() const { return is_complex ? 2 * lanes : lanes; }
};

/// A group of matrices, row by row. A row has a cell for each diagonal, from the lowest; those past
/// the matrix's edges, and those that only pivoting uses, start as zero.
///
/// The factors are `A P = D L U`, with ones on the diagonals of `L` and `U`, and they replace the
/// matrix. Exchanging columns, not rows, makes the choice of pivots blind to the rows' scales.
struct BandForm {
  Index rows;
  Index lower, upper; ///< How many diagonals the matrix has on each side of the main one.
  CellForm cell;
  bool pivots;
  int vector_bits;

  /// The cells before a row's diagonal.
  Index below() const { return pivots ? std::min(lower + upper, rows - 1) : lower; }
  /// The cells of a row. The last says which column its pivot came from, if there is a choice.
  Index width() const { return below() + 1 + upper + pivots; }
  bool is_tridiagonal() const { return lower == 1 && upper == 1 && !pivots; }
  Index group_size() const { return rows * width() * cell.size(); }
};

/// What factoring finds, from the best to the worst.
enum class Verdict : std::uint8_t {
  sound,
  delicate, ///< A pivot has lost so many digits that only a residual can tell if a result is good.
  singular,
  not_finite,
  needs_pivots,  ///< The factors are useless, and the matrix is lost.
  needs_complex, ///< Only an assembly says this.
};

/// `scratch` has a real cell for each row, unless the form is tridiagonal.
Verdict factor(const BandForm &form, double *band, Index groups, double *scratch);

/// Groups of vectors, with a cell for each row. They are complex if the matrices are.
struct Vectors {
  double *start;
  Index groups;
  /// Each group has its own matrices if it has as many lanes as they do. Otherwise all the vectors
  /// share one matrix.
  CellForm cell;
};

/// Replaces right sides by solutions, and says whether all are finite.
bool substitute(const BandForm &form, const double *factors, const Vectors &vectors);

/// The largest, over the lines, of `|b - A x| / |b|` in the maximum norm, where `A` is the product
/// of the factors, and each row is scaled to a size of one. It spoils the solutions.
double residual(const BandForm &form, const double *factors, const Vectors &solutions,
                const double *right_sides);

} // namespace fusion::solve::banded
