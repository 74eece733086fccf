#include "comm/pooling.h"

#include "core/strided.h"

namespace fusion {

Pooling::Pooling(Domain &domain, int layout, std::span<const int> merged, const Array &result)
    : domain(domain), grid(domain.grid(layout)), merged(merged), result(result),
      kept(domain.split_axes(result)), both(kept) {
  for (const int axis : merged)
    both.add(axis);
}

Box Pooling::window_of(int rank) const { return domain.dealt(result, rank).window; }

Box Pooling::frame(const Cluster &cluster) const {
  Box box = window_of(cluster.members[0]);
  if (volume(result.rank, box) == 0)
    return box;
  for (const int axis : std::span<const int>(kept))
    if (const int position = grid.mosaic()->position_of(axis); position >= 0) {
      const int dim = dim_along(result, axis);
      box[dim] = {cluster.block[position].begin - result.dims[dim].low_margin,
                  cluster.block[position].end + result.dims[dim].high_margin};
    }
  return box;
}

std::optional<Box> Pooling::gift(const Cluster &cluster, int member) const {
  if (!grid.is_source(both, member))
    return std::nullopt;
  Box box = window_of(member);
  for (int dim = 0; dim < result.rank; ++dim) {
    const int axis = result.dims[dim].axis, position = grid.mosaic()->position_of(axis);
    const Cut cut = grid.along(axis, member);
    const Interval slots = domain.slots(axis, cut);
    if (cut.parts > 1 && std::ranges::count(merged, axis) > 0) {
      box[dim] = intersect(box[dim], slots);
    } else if (position >= 0 && std::ranges::count(std::span<const int>(kept), axis) > 0) {
      // Only the members at the edge of the block give their margins.
      box[dim] = intersect(
          box[dim], {slots.begin > cluster.block[position].begin ? slots.begin : box[dim].begin,
                     slots.end < cluster.block[position].end ? slots.end : box[dim].end});
    }
  }
  return box;
}

} // namespace fusion
