#include "sweep/precedence.h"

namespace fusion::sweep {

void Precedence::Skew::follow(const Skew &earlier, Index first, Index last) {
  // A lag never shrinks along a dependence, so all lags may be scaled up.
  lag = std::max(lag, earlier.lag + std::max<Index>(last, 0));
  low = std::max(low, earlier.low - first);
  high = std::max(high, earlier.high + last);
}

void Precedence::add_stage(std::span<const Access> accesses, std::span<StageDim> dims) {
  Skews own{};
  for (const Access &access : accesses) {
    const Past &past = pasts[access.array->origin];
    for (int dim = 0; dim < rank; ++dim)
      own[dim].follow((access.writes ? past.for_writes : past.for_reads)[dim], access.least[dim],
                      access.greatest[dim]);
  }
  for (const Access &access : accesses) {
    Past &past = pasts[access.array->origin];
    for (int dim = 0; dim < rank; ++dim) {
      past.for_writes[dim].follow(own[dim], -access.greatest[dim], -access.least[dim]);
      if (access.writes)
        past.for_reads[dim].follow(own[dim], 0, 0);
    }
  }
  for (int dim = 0; dim < rank; ++dim) {
    dims[dim].lag = own[dim].lag;
    dims[dim].low_inset = own[dim].low;
    dims[dim].high_inset = own[dim].high;
    lags[dim] = std::max(lags[dim], own[dim].lag);
  }
}

/// A fill may write the first slot, which is a wall, and the last two, one of which may be spare.
/// It may read two slots further in than the widest margin.
void Precedence::add_fill(const Array &array, int dim) {
  Index depth = 0;
  for (const Dim &along : std::span(array.dims, array.rank))
    depth = std::max({depth, along.low_margin, along.high_margin});
  Past &past = pasts[array.origin];
  past.for_reads[dim].follow({0, 1, 2}, 0, 0);
  past.for_writes[dim].follow({0, depth + 2, depth + 2}, 0, 0);
}

} // namespace fusion::sweep
