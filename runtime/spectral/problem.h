// What a declared transform computes, with its sizes known.
//
// Every transform is described from its *space* side to its *mode* side. An inverse goes the same
// way backwards, and a filter goes there and back.
#pragma once

#include "core/axis.h"
#include "fusion/spectral.h"

#include <span>
#include <vector>

namespace fusion::spectral {

/// Signed mode numbers, rising. Data in mode space is addressed by position in such a list.
using Modes = std::vector<Index>;

/// For each dimension, the modes that matter; none for a dimension of the batch.
using Support = std::vector<Modes>;

enum class Way : std::uint8_t { forward, inverse, both };

/// One side of a grid of ranks, and what it does to the data.
struct Side {
  static constexpr int copies = -1;     ///< Its ranks hold the same points.
  static constexpr int first_only = -2; ///< Its first rank holds all, and the others nothing.

  int dim; ///< The dimension that it splits, or one of the above.
  int parts, stride;
  const Axis *axis; ///< What deals the parts out. If null, they are even parts of what is left.

  int part_of(int rank) const { return rank / stride % parts; }
};

/// Several sides may split one dimension, each within the part that those before it leave.
using Distribution = std::vector<Side>;

struct ProblemDim {
  TransformDim declared;
  Axis space, modes; ///< The same axis for a dimension of the batch.

  bool transformed() const { return declared.modes >= 0; }
  Index points() const { return space.count(declared.points); }
  /// Where a mode, or its alias, lies on the mode axis of a filter.
  Index index_of(Index mode) const { return space.wrap(mode - modes.mode(0)); }
};

struct Problem {
  Problem(const TransformShape &shape, std::span<const Axis> axes, bool repeats);

  int rank() const { return static_cast<int>(dims.size()); }
  bool is_filter() const { return way == Way::both; }
  bool is_real() const { return space == Element::real; }
  /// All points of the space side.
  Box whole() const;
  /// All modes of the mode axes.
  Support all_modes() const;

  Way way;
  std::vector<ProblemDim> dims;
  Element input, multiplier;
  Element space;                 ///< That of the space side; the mode side is complex.
  int space_layout, mode_layout; ///< The same for a filter.
  /// If given, it divides the mode side in place of a layout. Sides with an axis come first.
  std::optional<Distribution> mode_sides;
  /// If given, this array is what the kernel on the mode side would copy, and passes use it in
  /// place.
  const Array *mode_array = nullptr;
  /// If not, a filter keeps all modes, and FFTW does the whole of each line.
  bool prunes = true;
  bool repeats;
  /// If given, the order of the passes, and no result's bits depend on the split or the support.
  std::optional<std::vector<int>> fixed_order;
};

} // namespace fusion::spectral
