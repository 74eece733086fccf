// Terms of reductions, as they lie in one message.
#pragma once

#include "comm/packing.h"
#include "fusion/exchange.h"

#include <optional>

namespace fusion {

/// One array of a reduction. `Pooling` explains its two boxes, which in a grid are its window.
struct Summand {
  Array *array;
  Combiner combiner;
  Box frame;
  std::optional<Box> gift; ///< The rest of the frame is neutral.

  Index points() const { return volume(array->rank, frame); }
  Index point_bytes() const { return bytes_of(array->element); }
};

/// In this order all are aligned.
std::vector<Summand> widest_first(std::span<const Summand> summands);

struct Batch {
  /// Some points of a frame, and where they lie.
  struct Segment {
    const Summand *summand;
    Interval points;
    Index offset;
  };

  void add(const Summand &summand, Interval points);
  void pack(std::byte *buffer) const;
  void unpack(std::byte *buffer) const;
  /// Sets `result` to `earlier` combined with `later`, in one of `parts` of each segment.
  void fold(std::byte *result, const std::byte *earlier, const std::byte *later, int parts = 1,
            int part = 0) const;

  std::vector<Segment> segments;
  Index bytes = 0;
};

} // namespace fusion
