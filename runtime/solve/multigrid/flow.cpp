#include "solve/multigrid/flow.h"

#include "solve/multigrid/sweep.h"
#include "solve/multigrid/vectors.h"

#include <algorithm>

namespace fusion::solve::multigrid {
namespace {

/// About one more than a cell's Peclet number.
constexpr double strong_ratio = 1.5;
constexpr double few_points = 0.05;

/// Collapsed couplings along an axis, on each side of some points.
struct Couplings {
  const double *outward[2], *inward[2]; ///< In the points' own rows, and in their neighbours'.
};

/// Scaled rows make links unequal but not the sides of a row, and a varying conductivity does the
/// reverse. Only a flow does both, on both sides.
FUSION_CLONED double count_flowing(const double *diagonal, const Couplings &c, Index count) {
  Real4 found{};
  for (Index at = 0; at < count; at += 4) {
    const Real4 sign = -sign_of(read(diagonal + at));
    const Real4 low = sign * read(c.outward[0] + at), high = sign * read(c.outward[1] + at);
    const Real4 from_low = sign * read(c.inward[0] + at), from_high = sign * read(c.inward[1] + at);
    const auto rising = (low > strong_ratio * high) & (low > strong_ratio * from_low) &
                        (from_high > strong_ratio * high) & (low > 0);
    const auto falling = (high > strong_ratio * low) & (high > strong_ratio * from_high) &
                         (from_low > strong_ratio * low) & (high > 0);
    found += first(count - at, (rising | falling) ? Real4{} + 1 : Real4{}, Real4{});
  }
  return sum_of(found);
}

void add_diffusion(double *diagonal, double *one, double *opposite, Index count) {
  for (Index at = 0; at < count; ++at) {
    const double sign = diagonal[at] < 0 ? -1 : 1;
    const auto [least, most] = std::minmax({sign * one[at], sign * opposite[at]});
    if (most <= 0 || least > 0)
      continue;
    // A coefficient that is zero may be that of a wall.
    one[at] -= one[at] != 0 ? sign * most : 0;
    opposite[at] -= opposite[at] != 0 ? sign * most : 0;
    diagonal[at] += (least < 0 ? 2 : 1) * sign * most;
  }
}

} // namespace

bool has_strong_flow(const Stencil<double> &op) {
  if (op.symmetric)
    return false;
  const Mesh &mesh = op.mesh;
  std::vector<Slot> outward[2][3][2], inward[2][3][2];
  for (int parity = 0; parity < 2; ++parity)
    for (int axis = 0; axis < 3; ++axis)
      for (int side = 0; side < 2; ++side) {
        Offset point = {0, 0, parity};
        const int step = 2 * side - 1;
        outward[parity][axis][side] = op.side(point, axis, step);
        point[axis] += step;
        inward[parity][axis][side] = op.side(point, axis, -step);
      }
  const std::vector<double> totals =
      survey(mesh, 2, [&](double *sums, Index i, Index j, int parity) {
        const Index count = mesh.count(parity);
        for (int axis = 0; axis < 3; ++axis) {
          double *room = scratch<double>(Use::set_up, 4 * mesh.half());
          Couplings couplings;
          for (int side = 0; side < 2; ++side, room += mesh.line()) {
            const double *const *rows = op.rows.around(i, j);
            couplings.outward[side] = total(room, rows, outward[parity][axis][side], count);
            couplings.inward[side] =
                total(room + mesh.half(), rows, inward[parity][axis][side], count);
          }
          sums[0] += count_flowing(op.diagonal(i, j, parity), couplings, count);
        }
        sums[1] += static_cast<double>(count);
      });
  return totals[0] > few_points * totals[1];
}

Stencil<double> upwinded(Arena &arena, const Stencil<double> &op) {
  Stencil<double> result(arena, op);
  result.rows.build([&](Index i, Index j, double *row) {
    std::copy_n(op.rows(i, j), op.elements(), row);
    for (const Offset o : op.offsets)
      if (o > centre && steps_in(o) == 1)
        add_diffusion(row + op.line_of(centre), row + op.line_of(o), row + op.line_of(-o),
                      op.mesh.line() - 1);
    for (const Offset o : op.offsets)
      op.mesh.wrap(row + op.line_of(o));
  });
  return result;
}

} // namespace fusion::solve::multigrid
