#include "spectral/distribution.h"

#include <algorithm>

namespace fusion::spectral {
namespace {

struct GridSide {
  Side side;
  int axis;
};

std::vector<GridSide> sides_of(const Problem &problem, bool in_modes,
                               std::span<const Layout> layouts, const Grids &grids, int ranks) {
  std::vector<GridSide> sides;
  if (in_modes && problem.mode_sides) {
    for (const Side &side : *problem.mode_sides)
      sides.push_back({side, -1});
    return sides;
  }
  const int layout = in_modes ? problem.mode_layout : problem.space_layout;
  int stride = ranks;
  if (const Mosaic *mosaic = layout == replicated ? nullptr : grids[layout].mosaic.get()) {
    stride /= mosaic->parts();
    sides.push_back({{Side::copies, mosaic->parts(), stride, nullptr}, mosaic->axes[0]});
  }
  for (std::size_t i = 0; layout != replicated && i < layouts[layout].axes.size(); ++i) {
    const int axis = layouts[layout].axes[i];
    stride /= grids[layout].parts[i];
    Side side{Side::copies, grids[layout].parts[i], stride, nullptr};
    for (int dim = 0; dim < problem.rank(); ++dim) {
      const ProblemDim &own = problem.dims[dim];
      const bool replaced = in_modes && own.transformed() && !problem.is_filter();
      if (axis == (replaced ? own.declared.modes : own.declared.axis))
        side = {dim, side.parts, stride, replaced ? &own.modes : &own.space};
    }
    if (side.parts > 1)
      sides.push_back({side, axis});
  }
  if (stride > 1)
    sides.push_back({{Side::copies, stride, 1, nullptr}, -1});
  return sides;
}

} // namespace

Interval part_of(Interval whole, Index parts, Index part) {
  const Index least = whole.size() / parts, larger = whole.size() % parts;
  const auto start = [&](Index number) {
    return whole.begin + number * least + std::min(number, larger);
  };
  return {start(part), start(part + 1)};
}

Box share_of(const Distribution &sides, Box whole, int rank) {
  for (const Side &side : sides) {
    const int part = side.part_of(rank);
    if (side.dim == Side::first_only && part > 0)
      whole[0].end = whole[0].begin;
    if (side.dim < 0)
      continue;
    Interval &own = whole[side.dim];
    own = side.axis != nullptr ? intersect(own, side.axis->share(side.parts, part))
                               : part_of(own, side.parts, part);
    own.end = std::max(own.begin, own.end);
  }
  return whole;
}

Teams::Teams(const Problem &problem, std::span<const Layout> layouts, const Grids &grids, int ranks)
    : size(ranks) {
  if (problem.space_layout != replicated) {
    mosaic = grids[problem.space_layout].mosaic;
    ranks_a_tile = ranks / grids[problem.space_layout].mosaic_parts();
  }
  std::vector<GridSide> near = sides_of(problem, false, layouts, grids, ranks),
                        far = sides_of(problem, true, layouts, grids, ranks);
  std::erase_if(near, [&](const GridSide &own) {
    const Side &side = own.side;
    if (side.dim >= 0 && problem.dims[side.dim].transformed())
      return false;
    const bool common = std::erase_if(far, [&](const GridSide &other) {
                          return other.side.dim == side.dim && other.side.parts == side.parts &&
                                 other.side.stride == side.stride && !other.side.axis == !side.axis;
                        }) > 0;
    if (common) {
      between.push_back(side);
      size /= side.parts;
    }
    return common;
  });
  const auto renumbered = [&](Side side) {
    const int stride = side.stride;
    for (const Side &common : between)
      side.stride /= common.stride < stride ? common.parts : 1;
    return side;
  };
  for (const GridSide &own : near) {
    space.push_back(renumbered(own.side));
    axes.push_back(own.axis);
  }
  for (const GridSide &own : far)
    modes.push_back(renumbered(own.side));
}

Box Teams::box_of(const Problem &problem, int rank) const {
  Box box = share_of(between, problem.whole(), rank);
  for (int dim = 0; mosaic && dim < problem.rank(); ++dim)
    if (const int position = mosaic->position_of(problem.dims[dim].declared.axis); position >= 0)
      box[dim] = intersect(box[dim], mosaic->boxes[rank / ranks_a_tile][position]);
  return box;
}

} // namespace fusion::spectral
