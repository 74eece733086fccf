// Gives each rank a box of an array, whoever owns its points.
#pragma once

#include "comm/redistribution.h"
#include "solve/system.h"

namespace fusion::solve {

/// A box of values in memory of its own, or else in that of the array that they come from.
class LocalArray {
public:
  /// Zeros, with the dimensions and the element of `model`.
  LocalArray(const Array &model, const Box &box);
  /// Collective. Each rank gets the box that `wanted` gives for it. If all of them own their
  /// boxes, nothing is copied.
  LocalArray(const System &system, const Array &source, const std::function<Box(int)> &wanted);
  LocalArray(LocalArray &&) = default;
  LocalArray &operator=(LocalArray &&) = default;

  /// Its `owned` holds the box.
  Array array;

private:
  void house(const Box &box);

  std::vector<std::byte> memory;
};

} // namespace fusion::solve
