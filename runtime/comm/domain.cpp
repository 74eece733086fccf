#include "comm/domain.h"

#include <algorithm>
#include <utility>

namespace fusion {

Domain::Domain(std::shared_ptr<Communicator> ranks) : ranks(std::move(ranks)) {
  grids.emplace_back(this->ranks, std::span<const int>(), Grid());
}

void Domain::split(const Workload &workload, const SplitWishes &wishes) {
  if (std::exchange(is_split, true))
    return;
  counts = plan_splits(axes, layouts, workload, wishes, ranks->size());
  for (std::size_t layout = 0; layout < layouts.size(); ++layout)
    grids.emplace_back(ranks, layouts[layout].axes, counts[layout]);
}

AxisList Domain::split_axes(const Array &array) {
  AxisList list;
  for (const Dim &dim : std::span(array.dims, array.rank))
    if (grid(array.layout).along(dim).parts > 1)
      list.add(dim.axis);
  return list;
}

Index Domain::fewest_slots(int layout, int axis) {
  const Cut cut = grid(layout).along(axis);
  if (!cut.tile)
    return axes[axis].slots() / cut.parts;
  const Mosaic &mosaic = *grid(layout).mosaic();
  Index fewest = cut.tile->size();
  for (const Box &box : mosaic.boxes)
    fewest = std::min(fewest, box[mosaic.position_of(axis)].size());
  return fewest;
}

int Domain::first_holder(const Array &array, const Index *point) {
  const ProcessGrid &own = grid(array.layout);
  int rank = 0, tile_stride = 0;
  Box place{};
  for (int dim = 0; dim < array.rank; ++dim)
    if (const Cut cut = own.along(array.dims[dim]); cut.tile) {
      place[own.mosaic()->position_of(array.dims[dim].axis)].begin = point[dim];
      tile_stride = cut.stride;
    } else if (cut.parts > 1) {
      rank += cut.stride * axis(array, dim).owner(cut.parts, point[dim]);
    }
  return rank + (tile_stride > 0 ? tile_stride * own.mosaic()->part_with(place) : 0);
}

Box Domain::whole(const Array &array) const {
  Box box{};
  for (int dim = 0; dim < array.rank; ++dim)
    box[dim] = {0, axis(array, dim).count(array.dims[dim].points)};
  return box;
}

void Domain::deal(Array &array, int rank) {
  const Box points = whole(array);
  bool empty = false;
  for (int dim = 0; dim < array.rank; ++dim) {
    const Dim &along = array.dims[dim];
    const Interval own = array.slots[dim] =
        slots(along.axis, grid(array.layout).along(along, rank));
    array.owned[dim] = {own.begin, std::max(own.begin, std::min(own.end, points[dim].end))};
    array.window[dim] = {own.begin - along.low_margin, own.end + along.high_margin};
    empty |= own.empty();
  }
  for (int dim = 0; empty && dim < array.rank; ++dim)
    array.window[dim] = {array.slots[dim].begin, array.slots[dim].begin};
  if (!empty && array.turns && allows(*array.turns))
    narrow_to_one_turn(array, rank);
}

bool Domain::allows(const Turns &turns) {
  for (const int layout : turns.layouts)
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
      const Cut own = grid(layout).along(axis), first = grid(turns.layouts[0]).along(axis);
      if (own != first || (own.parts > 1 && std::ranges::count(turns.whole_axes, axis) > 0))
        return false;
    }
  return true;
}

void Domain::narrow_to_one_turn(Array &array, int rank) {
  const Turns &turns = *array.turns;
  Index planes = turns.plane_points;
  for (const Dim &dim : turns.inner)
    planes /= std::max<Index>(slots(dim.axis, grid(array.layout).along(dim, rank)).size(), 1);
  planes = std::max<Index>(planes, 1) * turns.threads;
  for (int dim = static_cast<int>(turns.outer.size()) - 1; dim >= 0; --dim) {
    const Interval all = array.slots[dim];
    array.window[dim] = {all.begin, all.begin + std::clamp<Index>(planes, 1, all.size())};
    planes /= all.size();
  }
}

bool Domain::deals_alike(const Array &a, const Array &b) {
  for (int rank = 0; rank < ranks->size(); ++rank)
    for (int dim = 0; dim < a.rank; ++dim) {
      const auto slots_of = [&](const Array &array) {
        return slots(array.dims[dim].axis, grid(array.layout).along(array.dims[dim], rank));
      };
      if (slots_of(a) != slots_of(b))
        return false;
    }
  return true;
}

} // namespace fusion
