#include "sweep/partition.h"

#include <numeric>

namespace fusion::sweep {

/// With this many pieces a thread, it hardly matters that some threads get one more.
constexpr Index plenty = 8;

/// Whether so many points, dealt out in so many parts, keep every thread about equally busy.
static bool deals_evenly(Index points, Index parts) {
  return points % parts == 0 || points >= plenty * parts;
}

Partition::Partition(const Box &box, std::span<const SweepDim> dims, const Sizes &narrowest,
                     int threads)
    : box(box), rank(static_cast<int>(dims.size())) {
  counts.fill(1);
  for (int dim = 0; dim < rank && !deals_evenly(total, threads); ++dim) {
    const bool coupled = dims[dim].coupled && narrowest[dim] > 0;
    if (dims[dim].serial || (coupled && seam >= 0))
      continue;
    const Index most = box[dim].size() / (coupled ? narrowest[dim] : 1);
    const Index wanted = threads / std::gcd(total, Index{threads});
    // A short axis is cut at every point, and the next axis makes up the balance.
    const bool enough =
        most >= wanted && (deals_evenly(box[dim].size(), wanted) || dim + 1 == rank);
    counts[dim] = enough ? wanted : std::max<Index>(most, 1);
    total *= counts[dim];
    if (coupled && counts[dim] > 1)
      seam = dim;
  }
}

Index Partition::cut(int dim, Index number) const {
  if (number == 0 || number == counts[dim])
    return number == 0 ? -unbounded : unbounded;
  return box[dim].begin + box[dim].size() * number / counts[dim];
}

Box Partition::piece(Index number) const {
  Box result{};
  for (int dim = rank - 1; dim >= 0; --dim) {
    const Index place = number % counts[dim];
    result[dim] = {cut(dim, place), cut(dim, place + 1)};
    number /= counts[dim];
  }
  return result;
}

} // namespace fusion::sweep
