// One rank's share of an array.
//
// Along an axis, point `i` of either location sits in *slot* `i`. An axis of `n` points has `n`
// slots, but `cells` has `n + 1`, for its faces. A layout deals the slots out to ranks, so arrays
// at different locations are split at the same places. Three boxes describe a share:
//
// - `slots`: what the layout gave this rank. It may be empty.
// - `owned`: the slots that hold a point of the array; the last slot of an axis may hold none.
// - `window`: the slots and the margins round them, which is what is allocated. It is empty if
//   `slots` is empty along any dimension. It runs past the ends of an axis, periodic or not.
#pragma once

#include "fusion/types.h"

namespace fusion {

/// The layout of an array that every rank holds whole.
constexpr int replicated = -1;

struct Dim {
  int axis;
  Points points;
  Index low_margin, high_margin;
  bool unsplit; ///< Every rank holds all slots of this axis, whatever the layout does to it.
};

/// When an array is in use, in the compiler's numbering of the program. Arrays whose lives do not
/// overlap may share memory, and hold arbitrary values at first.
struct Lifetime {
  int first, last;
};

/// The lifetime of an array with memory of its own, which starts as zeros.
constexpr Lifetime forever = {-1, -1};

/// As `forever`, but the array is filled once, by one kernel or `read`, before anything reads it.
/// Ranks of a node that hold the same window of it may share the memory, and all write it.
constexpr Lifetime constant = {-2, -2};

struct Turns;

/// Made by `Context::declare_array`. The last dimension is contiguous.
struct Array {
  Text name;
  Element element;
  int layout;
  int rank;
  Dim dims[max_rank];
  Box slots, owned, window;
  Index strides[max_rank]; ///< In elements.
  /// Where global index (0, 0, ...) would be, which may be outside the allocation. Along the last
  /// dimension, an element whose global index is a multiple of 8 is aligned to 8 elements (16, in
  /// single precision), unless rows are so short that padding them would waste memory.
  void *origin;
  /// If set, the window may hold only some of the slots at a time.
  const Turns *turns = nullptr;
  /// Each stride is a multiple of the next, as Fortran needs.
  bool nests = false;

  template <class T>
  T *data() const {
    return static_cast<T *>(origin);
  }
};

/// An array with no dimensions holds one element for each thread, this many elements apart, for
/// the partial results of a reduction. Its value is the first.
constexpr Index partial_stride = 64;

} // namespace fusion
