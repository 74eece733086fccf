// The lags and insets of stages that come one after another, from the memory that they touch.
//
// It is the rule of the compiler's `skew-sweeps`, for a sequence that only the run knows.
#pragma once

#include "fusion/sweep.h"
#include "sweep/region.h"

#include <map>
#include <span>

namespace fusion::sweep {

/// What a stage does to an array. A write is always at the current point.
struct Access {
  const Array *array;
  bool writes;
  Sizes least, greatest; ///< The offsets of a read, along each of the sweep's dimensions.
};

class Precedence {
public:
  explicit Precedence(int rank) : rank(rank) {}

  /// Sets the lags and the insets of the next stage.
  void add_stage(std::span<const Access> accesses, std::span<StageDim> dims);
  /// The next op fills the array's margins or walls along a dimension.
  void add_fill(const Array &array, int dim);

  /// Of any stage so far.
  Index longest_lag(int dim) const { return lags[dim]; }

private:
  struct Skew {
    Index lag, low, high;

    /// Point `p` must come after the points `p + first .. p + last` of `earlier`.
    void follow(const Skew &earlier, Index first, Index last);
  };
  using Skews = std::array<Skew, max_rank>;

  /// What the next op on some memory must follow, at its own point.
  struct Past {
    Skews for_reads, for_writes;
  };

  int rank;
  Sizes lags{};
  /// By origin, which goes with the memory when arrays are swapped.
  std::map<const void *, Past> pasts;
};

} // namespace fusion::sweep
