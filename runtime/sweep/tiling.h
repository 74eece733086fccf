// The order in which one thread goes through its piece of a sweep.
#pragma once

#include "sweep/region.h"

namespace fusion::sweep {

/// A core's part of the last cache, in `Tuning::tile_bytes`. The system may give a whole socket's.
constexpr Index tiles_in_last_cache = 24;

/// What the order depends on besides the sweep. Sizes are in bytes.
struct Tuning {
  Index tile_bytes;    ///< The data that the stages of a sweep hand on to each other.
  Index block_bytes;   ///< A cross-section of the march, a few of which stay in a core's caches.
  Index cache_bytes;   ///< More data than this is not worth keeping in any cache.
  Index thread_work;   ///< The least work, in additions, that is worth waking threads for.
  Index forced_points; ///< For tests: if not 0, the size of every tile and block.

  /// For this machine. `FUSION_SWEEP_TILE` sets `forced_points`, and threads every loop.
  static Tuning current();
};

/// A piece is cut into blocks, across all dimensions but the first. Each block is marched through
/// in tiles, and every stage runs on a tile before any runs on the next.
struct Tiling {
  Sizes block, tile;

  Tiling(const Box &box, int rank, Index bytes, bool several_stages, const Tuning &tuning);
  /// For the stages of several time steps, the last of which lag by so much.
  Tiling(const Box &box, int rank, Index bytes, const Sizes &lags, const Tuning &tuning);

private:
  void force(const Tuning &tuning);
};

/// Visits the cells of a grid of the given sizes over `hull`, in order. The cells at the edges
/// reach as far as `limits`, so that they still cover the hull when they are shifted by a lag.
template <class Visit>
void for_each_cell(const Box &hull, const Box &limits, const Sizes &sizes, int rank,
                   const Visit &visit) {
  // Cuts lie at multiples of the size, which keeps rows aligned.
  const auto end_after = [&](int dim, Index begin) {
    const Index next = (std::max<Index>(begin, 0) / sizes[dim] + 1) * sizes[dim];
    return next < hull[dim].end ? next : limits[dim].end;
  };
  Box first{};
  for (int dim = 0; dim < rank; ++dim)
    first[dim] = {limits[dim].begin, end_after(dim, hull[dim].begin)};
  Box cell = first;
  for (int dim = 0; dim >= 0;) {
    visit(cell);
    for (dim = rank - 1; dim >= 0 && cell[dim].end == limits[dim].end; --dim)
      cell[dim] = first[dim];
    if (dim >= 0) {
      const Index next = cell[dim].end + sizes[dim];
      cell[dim] = {cell[dim].end, next < hull[dim].end ? next : limits[dim].end};
    }
  }
}

} // namespace fusion::sweep
