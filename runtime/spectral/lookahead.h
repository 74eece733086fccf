// Fetches what a kernel will touch next, while a pass computes.
#pragma once

#include "core/strided.h"
#include "fusion/simd.h"

namespace fusion::spectral {

/// A kernel that runs on one tile at a time would leave the memory idle during the transforms, and
/// a burst of prefetches would stall them. So the taps of each mode fetch a few cache lines.
class Lookahead {
public:
  /// Adds an array's part of a box, unless that is scattered or likely to be in cache.
  void add(const Array &array, const Box &box);
  /// Spreads the fetching over so many steps of the cursor.
  void pace(Index steps) {
    constexpr Index most_at_once = 16;
    cursor.each = std::min(lines / std::max<Index>(steps, 1) + (lines > 0), most_at_once);
    cursor.run = runs + count;
    cursor.first_run = runs;
  }

  struct Run {
    const std::byte *next, *end;
  };

  struct Cursor {
    Run now{};
    const Run *run = nullptr, *first_run = nullptr;
    Index each = 0;

    FUSION_INLINE void step() {
      if (now.next >= now.end) {
        if (run == first_run)
          return;
        now = *--run;
      }
      for (Index i = 0; i < each; ++i, now.next += line_bytes)
        __builtin_prefetch(now.next, 0, 2);
    }
  };

  Cursor cursor;

private:
  static constexpr Index line_bytes = simd::line * sizeof(double);
  static constexpr int most_runs = 4;

  Run runs[most_runs];
  int count = 0;
  Index lines = 0;
};

inline void Lookahead::add(const Array &array, const Box &box) {
  constexpr Index fewest_points = 1 << 15;
  Index first = 0, span = 1, points = 1, all_points = 1;
  for (int dim = 0; dim < array.rank; ++dim) {
    first += box[dim].begin * array.strides[dim];
    span += (box[dim].size() - 1) * array.strides[dim];
    points *= box[dim].size();
    all_points *= array.window[dim].size();
  }
  if (count == most_runs || all_points < fewest_points || 2 * span > 3 * points)
    return;
  const Index size = bytes_of(array.element);
  const std::byte *start = array.data<std::byte>() + first * size;
  runs[count++] = {start, start + span * size};
  lines += span * size / line_bytes;
}

} // namespace fusion::spectral
