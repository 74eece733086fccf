#include "sweep/tiling.h"

#include <cmath>

namespace fusion::sweep {

/// Sizes, for the dimensions from `first` on, of a box of about so many points. Rows stay whole
/// while they can, and are otherwise cut into nearly equal runs of whole cache lines.
static Sizes shape_of(const Box &box, int first, int rank, Index points, Index line) {
  Sizes sizes{};
  sizes.fill(unbounded);
  for (int dim = rank - 1; dim >= first; --dim) {
    const Index whole = std::max<Index>(box[dim].size(), 1);
    if (2 * whole > 3 * points) {
      const Index parts = (whole + points - 1) / points;
      const Index unit = dim == rank - 1 ? line : 1;
      sizes[dim] = ((whole + parts - 1) / parts + unit - 1) / unit * unit;
    }
    points = std::max<Index>(points / whole, 1);
  }
  return sizes;
}

Tiling::Tiling(const Box &box, int rank, Index bytes, bool several_stages, const Tuning &tuning) {
  bytes = std::max<Index>(bytes, sizeof(double));
  // However many arrays there are, a tile's rows must be long enough to pay for the call.
  const Index least = 16 * tuning.line;
  block = shape_of(box, 1, rank, std::max(tuning.block_bytes / bytes, 4 * least), tuning.line);
  tile = shape_of(box, several_stages ? 0 : rank, rank, std::max(tuning.tile_bytes / bytes, least),
                  tuning.line);
  force(tuning);
}

static Index deep_points(Index bytes, const Tuning &tuning) {
  return 2 * tuning.tile_bytes / std::max<Index>(bytes, 1);
}

static Index deep_row(Index bytes, const Tuning &tuning) {
  constexpr Index fewest_rows = 4;
  return std::max(deep_points(bytes, tuning) / fewest_rows, 16 * tuning.line);
}

bool Tiling::keeps_rows_whole(Index length, Index bytes, const Tuning &tuning) {
  return tuning.forced_points > 0 ? length <= 16 * tuning.forced_points
                                  : 2 * length <= 3 * deep_row(bytes, tuning);
}

/// A tile slides through the steps, and fetches only its leading faces at each, so it is as near a
/// cube as long rows allow. A block keeps what its tiles leave behind in the last cache.
Tiling::Tiling(const Box &box, int rank, Index bytes, const Sizes &lags, const Tuning &tuning) {
  const int last = rank - 1;
  const Index points = deep_points(bytes, tuning);
  const auto extent = [&](const Sizes &sizes, int dim) {
    return std::min(sizes[dim], box[dim].size() + 1);
  };
  tile = shape_of(box, last, rank, deep_row(bytes, tuning), tuning.line);
  Index rows = points / extent(tile, last);
  for (int dim = last - 1; dim >= 0; --dim) {
    tile[dim] = std::max<Index>(std::lround(std::pow(rows, 1.0 / (dim + 1))), 2);
    rows /= extent(tile, dim);
  }
  block.fill(unbounded);
  Index section = tuning.last_bytes / std::max<Index>(bytes, 1) / (tile[0] + lags[0]);
  for (int dim = last; dim > 0; --dim) {
    if (section < box[dim].size() && tile[dim] < box[dim].size())
      block[dim] = std::max<Index>(section / tile[dim], 1) * tile[dim];
    section /= extent(block, dim);
  }
  force(tuning);
}

void Tiling::force(const Tuning &tuning) {
  if (tuning.forced_points > 0) {
    tile.fill(tuning.forced_points);
    block.fill(2 * tuning.forced_points + 1);
  }
}

} // namespace fusion::sweep
