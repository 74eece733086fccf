#include "solve/banded/masks.h"

#include "run/run.h"
#include "solve/points.h"

namespace fusion::solve::banded {
namespace {

/// Copies the points that have rows. The others become zero, or are left alone.
void copy_solved(const Array &target, const Array &source, const Array &solved, bool clears) {
  const View to(target), from(source), flags(solved, target);
  with_type(target.element, [&]<class T>(T zero) {
    for_each_row<3>(target.rank, target.owned, {&to, &from, &flags}, Order::any,
                    [&](Index length, std::array<Row, 3> rows) {
                      for (Index i = 0; i < length; ++i)
                        if (rows[2].at<bool>(i))
                          rows[0].at<T>(i) = rows[1].at<T>(i);
                        else if (clears)
                          rows[0].at<T>(i) = zero;
                    });
  });
}

View everywhere(bool &value) {
  return {reinterpret_cast<std::byte *>(&value), Element::boolean, 0, {}};
}

} // namespace

Array reduced_share(const System &system, const Unknown &unknown,
                    const std::function<bool(int axis)> &keeps) {
  Array array = system.share_of(unknown, system.ranks().rank());
  const auto dropped = std::ranges::remove_if(array.dims, array.dims + array.rank,
                                              [&](const Dim &dim) { return !keeps(dim.axis); });
  array.rank -= static_cast<int>(dropped.size());
  system.domain().deal(array);
  return array;
}

Mask::Mask(const Arrangement &arrangement, int unknown)
    : arrangement(arrangement), number(unknown), needed(is_needed(arrangement, unknown)),
      solved_buffer(arrangement.system.run.memory), stage_buffer(arrangement.system.run.memory) {}

bool Mask::is_needed(const Arrangement &arrangement, int unknown) {
  return arrangement.system.unknowns[unknown].mask != no_input ||
         !arrangement.members[unknown].own_walls.empty();
}

void Mask::house(const Operator &op) {
  const Unknown &unknown = op.system.unknowns[number];
  solved = reduced_share(op.system, unknown, [&](int axis) {
    return std::ranges::count(arrangement.members[number].own_walls, axis) > 0 ||
           (unknown.mask != no_input && dim_along(*op.inputs[unknown.mask], axis) >= 0);
  });
  solved.element = Element::boolean;
  solved_buffer.house(solved, Box(solved.owned));
  stage = op.system.share_of(unknown, op.system.ranks().rank());
  stage_buffer.house(stage, Box(stage.owned));
}

void Mask::set_up(const Operator &op) {
  if (!needed)
    return;
  if (!stage.origin)
    house(op);
  const Unknown &unknown = op.system.unknowns[number];
  const Box inside = op.system.inside_walls(unknown);
  Box box = solved.owned;
  for (int dim = 0; dim < solved.rank; ++dim)
    box[dim] = intersect(box[dim], inside[unknown.dim_along(solved.dims[dim].axis)]);
  bool always = true;
  // What lies outside this box is never set.
  copy(Element::boolean, solved.rank, box, View(solved),
       unknown.mask == no_input ? everywhere(always) : View(*op.inputs[unknown.mask], solved));
}

const Array *Mask::screen(const Array *right_side) {
  if (!needed)
    return right_side;
  copy_solved(stage, *right_side, solved, true);
  return &stage;
}

void Mask::deliver(const Array &unknown) const {
  if (!needed)
    return;
  Array target = unknown;
  target.owned = intersect(unknown.rank, unknown.owned,
                           arrangement.system.inside_walls(arrangement.system.unknowns[number]));
  copy_solved(target, stage, solved, false);
}

} // namespace fusion::solve::banded
