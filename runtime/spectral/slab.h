// Calls a program's kernels on a transform's memory.
#pragma once

#include "fusion/sweep.h"
#include "spectral/frame.h"

namespace fusion::spectral {

/// A kernel, with what it takes its slab to be.
struct SlabKernel {
  const Launch &launch;
  std::span<const int> dims; ///< Those of the transform that it has.
  Element element;
  /// It reads every zero as +0, which hides whether a line was computed or was skipped.
  bool unsigns_zeros = false;

  /// Has it write a box of `held` elements, whose rows are contiguous. What its bounds leave out is
  /// zero, and reals are widened if need be.
  void fill(const Box &box, const View &view, Element held) const;
  /// Has it read a box.
  void call(const Box &box, const View &view) const;
};

} // namespace fusion::spectral
