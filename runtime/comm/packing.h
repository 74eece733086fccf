// Copies between boxes of an array and a message, in which they lie one after another.
#pragma once

#include "core/strided.h"

#include <span>

namespace fusion {

/// The `part`th of `parts` nearly equal intervals that make up `0 <= i < count`.
inline Interval portion(Index count, Index parts, Index part) {
  const auto start = [&](Index n) { return n * (count / parts) + std::min(n, count % parts); };
  return {start(part), start(part + 1)};
}

/// Calls `action(piece, first)` for each of the few boxes that make up some points of a box, which
/// are numbered in packed order. `first` is the number of the piece's first point.
template <class Action>
void for_each_piece(int dims, const Box &box, Interval points, const Action &action) {
  for (Index first = points.begin; first < points.end;) {
    Box piece = box;
    Index rest = first, count = 1;
    bool whole = true; // So far the piece spans the box.
    for (int dim = dims - 1; dim >= 0; rest /= box[dim--].size()) {
      const Index size = box[dim].size(), index = rest % size;
      const Index taken = whole ? std::min(size - index, (points.end - first) / count) : 1;
      piece[dim] = {box[dim].begin + index, box[dim].begin + index + std::max<Index>(taken, 1)};
      count *= piece[dim].size();
      whole &= taken == size;
    }
    action(piece, first);
    first += count;
  }
}

/// Calls `action(part, parts)` on every thread if there are enough bytes to repay it, or else once.
template <class Action>
void share_work(Index bytes, const Action &action) {
  constexpr Index fewest_threaded_bytes = 256 << 10;
  if (bytes < fewest_threaded_bytes)
    return action(0, 1);
#pragma omp parallel
  action(omp_get_thread_num(), omp_get_num_threads());
}

enum class Way : std::uint8_t { pack, unpack };

/// Copies some points of a box, which lie in packed order from `packed`. Threads share a lot.
void carry(Way way, Element element, int dims, const Box &box, Interval points, const View &view,
           std::byte *packed);

/// The same, but only for those of the points that lie `within` another box.
void carry(Way way, Element element, int dims, const Box &box, Interval points, const Box &within,
           const View &view, std::byte *packed);

/// A box, and where it lies in a buffer.
struct PackedBox {
  Box box;
  Index offset, bytes;
};

/// Copies loads that follow each other in a buffer. Threads share them, however small each is.
void carry(Way way, Element element, int dims, std::span<const PackedBox> loads, const View &view,
           std::byte *buffer);

} // namespace fusion
