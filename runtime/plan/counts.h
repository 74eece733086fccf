// What one call of each collective sends, summed over the ranks of a domain, as the report counts
// it. None needs MPI, and each visits one rank of each kind rather than them all.
#pragma once

#include "comm/domain.h"
#include "comm/reduction.h"

namespace fusion {

Traffic count_halo(Domain &domain, const Array &array, std::span<const HaloDim> dims,
                   HaloNeeds needs);
Traffic count_slice(Domain &domain, const Array &target, const Array &source);
Traffic count_gather(Domain &domain, const Array &target, const Array &source);
Traffic count_scan(Domain &domain, const Array &array, int axis, bool reproducible);
Traffic count_reduction(Domain &domain, std::span<const ReductionItem> items,
                        const Summation &summation);

/// Ranks whose shares in a layout have the same sizes and touch the same ends. Each part of a
/// mosaic is of its own kind.
struct Kind {
  int rank; ///< The first of them.
  Index count;
};

/// Further facts that tell the parts of an axis apart.
using Marks = std::function<std::vector<Index>(int axis, Cut cut)>;

std::vector<Kind> kinds_of_rank(Domain &domain, int layout, const Marks &marks = {});

/// An array with the boxes and strides that it has on some rank, and no memory.
Array share_of(Domain &domain, Array array, int rank);

} // namespace fusion
