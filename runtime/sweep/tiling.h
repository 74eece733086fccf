// The order in which one thread goes through its piece of a sweep.
#pragma once

#include "sweep/region.h"
#include "sweep/tuning.h"

namespace fusion::sweep {

/// A piece is cut into blocks, across all dimensions but the first. Each block is marched through
/// in tiles, and every stage runs on a tile before any runs on the next.
struct Tiling {
  Sizes block, tile;

  Tiling(const Box &box, int rank, Index bytes, bool several_stages, const Tuning &tuning);
  /// For the stages of several time steps, the last of which lag by so much.
  Tiling(const Box &box, int rank, Index bytes, const Sizes &lags, const Tuning &tuning);

  /// Whether such a tile holds whole rows of so many points.
  static bool keeps_rows_whole(Index length, Index bytes, const Tuning &tuning);
  /// Makes it do so.
  void join_rows(int rank) { block[rank - 1] = tile[rank - 1] = unbounded; }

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
