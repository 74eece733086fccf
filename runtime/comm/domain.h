// The axes of a run, and how its ranks divide them.
#pragma once

#include "comm/process_grid.h"
#include "core/splits.h"

namespace fusion {

/// How the arrays of a relay go through the points of their first dimensions.
struct Turns {
  std::vector<Dim> outer, inner; ///< The dimensions that take turns, and those of one plane.
  std::vector<int> layouts;
  std::vector<int> whole_axes; ///< No layout may split these.
  Index plane_points;          ///< A thread takes about so many at a time, but at least a plane.
  int threads;
};

class Domain {
public:
  explicit Domain(std::shared_ptr<Communicator> ranks);

  /// Gives every layout its grid. Once is enough: later calls do nothing.
  void split(const Workload &workload, const SplitWishes &wishes);

  Communicator &communicator() const { return *ranks; }
  /// That of `replicated` splits nothing.
  ProcessGrid &grid(int layout) { return grids.at(layout + 1); }
  const Grids &parts() const { return counts; }
  const Axis &axis(const Array &array, int dim) const { return axes[array.dims[dim].axis]; }
  Interval slots(int axis, Cut cut) const {
    return cut.tile ? *cut.tile : axes[axis].share(cut.parts, cut.part);
  }
  /// About how many slots the narrowest share has.
  Index fewest_slots(int layout, int axis);
  /// The axes along which ranks hold different parts of an array.
  AxisList split_axes(const Array &array);
  /// All the points of an array, on every rank.
  Box whole(const Array &array) const;

  /// As `ProcessGrid::is_source`.
  bool is_source(const Array &array, int rank) {
    return grid(array.layout).is_source(split_axes(array), rank);
  }
  /// The first of the ranks that hold a point.
  int first_holder(const Array &array, const Index *point);

  /// Sets the slots, the owned points and the window of an array.
  void deal(Array &array) { deal(array, ranks->rank()); }
  void deal(Array &array, int rank);
  /// An array as another rank has it, but for its memory.
  Array dealt(Array array, int rank) {
    deal(array, rank);
    return array;
  }
  /// Whether every rank has the same planes in all the layouts. If not, the arrays are held whole.
  bool allows(const Turns &turns);
  /// Whether two arrays with the same dimensions have the same slots on every rank.
  bool deals_alike(const Array &a, const Array &b);

  std::vector<Axis> axes;
  std::vector<Layout> layouts;

private:
  void narrow_to_one_turn(Array &array, int rank);

  std::shared_ptr<Communicator> ranks;
  std::vector<ProcessGrid> grids;
  Grids counts;
  bool is_split = false;
};

} // namespace fusion
