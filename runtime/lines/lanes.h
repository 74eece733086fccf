// Which line of a batch each lane takes, and the copies between arrays and cells.
#pragma once

#include "core/strided.h"
#include "lines/vectors.h"

namespace fusion::lines {

/// Points of a line that are so far apart are best read for many lanes at once.
constexpr Index far_bytes = 512;

/// In bytes, and zero if the array lacks the axis.
Index stride_along(const Array &array, int axis);

/// A box along some axes. Its points are numbered with the last axis fastest.
struct Batch {
  int rank = 0;
  int axes[max_rank] = {};
  Box box{};

  void add(int axis, Interval points) {
    axes[rank] = axis;
    box[rank++] = points;
  }
  Index count() const { return volume(rank, box); }
  /// The dimension that lies along an axis, or -1.
  int dim_along(int axis) const;

  /// For each point from the `first`, the sum of its indices times the `strides`. Where the batch
  /// ends too soon, its last point repeats.
  void locate(const Index *strides, Index first, Index points, Index *sums) const;
  /// The same, in bytes from an array's origin.
  void locate(const Array &array, Index first, Index points, Index *offsets) const;
};

/// A few groups of lines, which are worked on together.
struct Bundle {
  static constexpr Index most_lanes = 512;

  Index first; ///< The point of the batch in its first lane.
  Index groups;
  int lanes; ///< Of each group.
  int vector_bits;

  Index all_lanes() const { return groups * lanes; }
};

/// Points of a bundle's lines in an array.
struct Lines {
  std::byte *start;
  Element element;
  Index stride;         ///< From one point to the next, in bytes.
  const Index *offsets; ///< Of each lane from `start`.
};

/// A cell for each of those points.
struct Cells {
  double *start;
  bool is_complex;
  Index step, group_step;
};

/// Sets so many cells of each group. Bools and ints become reals, and real cells drop any
/// imaginary part.
void gather(const Bundle &bundle, const Cells &cells, const Lines &lines, Index count);
/// Adds lines of double precision to the cells instead, times a sign.
void accumulate(const Bundle &bundle, const Cells &cells, const Lines &lines, Index count,
                double sign);
/// The other way. Real lines drop any imaginary part, and complex ones need complex cells.
void scatter(const Bundle &bundle, const Cells &cells, const Lines &lines, Index count);

} // namespace fusion::lines
