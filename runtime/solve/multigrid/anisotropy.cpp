#include "solve/multigrid/anisotropy.h"

#include "solve/multigrid/sweep.h"
#include "solve/multigrid/vectors.h"

#include <algorithm>
#include <cmath>

namespace fusion::solve::multigrid {
namespace {

/// An axis is weak at a point if it has less than these parts of the strongest one's coupling.
constexpr double mild = 0.3, severe = 0.1;
/// The parts of the points at which a coarsened axis may be so weak. Interfaces look anisotropic
/// too, so the second is raised by the part that is in some layers of points.
constexpr double most_mild = 0.6, most_severe = 0.01, interface_layers = 4;

constexpr Index fewest_telling_points = 1000;

struct Counts {
  enum : std::uint8_t { coupled, mild, severe = mild + 3, size = severe + 3 };
};

using Sides = std::array<std::array<const double *, 2>, 3>;

FUSION_CLONED void count_weak(double *counts, const double *diagonal, const Sides &sides,
                              Index count) {
  const Real4 one = Real4{} + 1, zero{};
  Real4 sums[Counts::size] = {};
  for (Index at = 0; at < count; at += 4) {
    const Real4 sign = first(count - at, -sign_of(read(diagonal + at)), zero);
    Real4 strengths[3], strongest{};
    for (int axis = 0; axis < 3; ++axis) {
      const Real4 low = sign * read(sides[axis][0] + at), high = sign * read(sides[axis][1] + at);
      strengths[axis] = larger(larger(low, high), zero);
      // A strong link on one side only is a jump, or a flow.
      strongest = larger(strongest, -larger(-low, -high));
    }
    sums[Counts::coupled] += strongest > 0 ? one : zero;
    for (int axis = 0; axis < 3; ++axis) {
      sums[Counts::mild + axis] += strengths[axis] < mild * strongest ? one : zero;
      sums[Counts::severe + axis] += strengths[axis] < severe * strongest ? one : zero;
    }
  }
  for (int n = 0; n < Counts::size; ++n)
    counts[n] += sum_of(sums[n]);
}

std::vector<double> count_weak(const Stencil<double> &op) {
  const Mesh &mesh = op.mesh;
  std::vector<Slot> slots[2][6];
  for (int parity = 0; parity < 2; ++parity)
    for (int n = 0; n < 6; ++n)
      slots[parity][n] = op.side({0, 0, parity}, n / 2, 2 * (n % 2) - 1);
  return survey(mesh, Counts::size, [&](double *counts, Index i, Index j, int parity) {
    double *const room = scratch<double>(Use::set_up, 6 * mesh.half());
    Sides sides;
    for (int n = 0; n < 6; ++n)
      sides[n / 2][n % 2] =
          total(room + n * mesh.half(), op.rows.around(i, j), slots[parity][n], mesh.count(parity));
    count_weak(counts, op.diagonal(i, j, parity), sides, mesh.count(parity));
  });
}

} // namespace

std::optional<Axes> smooth_axes(const Stencil<double> &op) {
  const std::vector<double> counts = count_weak(op);
  Axes axes = op.mesh.extended();
  const double layers = std::pow(op.mesh.points(), 1.0 / std::ranges::count(axes, true));
  const double allowed = most_severe + interface_layers / layers, all = counts[Counts::coupled];
  for (int axis = 0; axis < 3; ++axis)
    axes[axis] &= counts[Counts::mild + axis] <= most_mild * all &&
                  counts[Counts::severe + axis] <= allowed * all;
  if (axes != Axes{})
    return axes;
  if (op.mesh.points() < fewest_telling_points)
    return op.mesh.extended();
  return std::nullopt;
}

} // namespace fusion::solve::multigrid
