// Several short axes, split as one.
//
// A grid cuts each axis by itself, so a rank count that divides none of them balances poorly. A
// mosaic deals out the points of all its axes together, as a flattened index does, but cuts only
// where each part is left with one box. The boxes of different parts need not line up.
#pragma once

#include "core/axis.h"

#include <span>
#include <vector>

namespace fusion {

class Mosaic {
public:
  /// Axes with more points than this, in all, balance well enough as a grid.
  static constexpr Index most_cells = 2048;
  static constexpr int no_stencil = -1;

  /// The most parts that some axes can be cut into.
  static Index cells_of(std::span<const Axis> all, std::span<const int> axes);

  /// Makes the largest part as small as straight cuts can. Of equal ways, it takes the one that
  /// cuts the axis `stencil` least. No part is empty, and part 0 has the first slot of every axis.
  Mosaic(std::span<const Axis> all, std::vector<int> axes, int parts, int stencil);

  int parts() const { return static_cast<int>(boxes.size()); }
  /// An axis's place in `axes`, or -1.
  int position_of(int axis) const;
  /// A bit for the position of each of the axes that it has.
  unsigned mask_of(std::span<const int> some) const;

  /// Whether a part holds the first slot of `other` along every axis but those of `mask`. Such
  /// parts are a *layer*: they hold each point of an array over those axes exactly once.
  bool is_in_layer(int part, int other, unsigned mask) const;
  /// The slots round a part, along the axes of `mask`, that no part crosses the edge of. Two parts
  /// have the same block, or disjoint ones. Along the other axes it holds every slot.
  Box block_of(int part, unsigned mask) const;
  /// The part that holds the first slots of a box.
  int part_with(const Box &box) const;
  /// Whether a part's first slots are within a box.
  bool lies_in(int part, const Box &block) const;

  const std::vector<int> axes;
  std::vector<Box> boxes; ///< The slots of each part, by position.

private:
  Box whole{};
};

} // namespace fusion
