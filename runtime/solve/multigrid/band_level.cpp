// The coarsest level: Gaussian elimination within a band, on one rank. It does not pivot, but sets
// to zero each point whose pivot vanishes, which serves a singular matrix too.
#include "solve/multigrid/level.h"

#include <algorithm>
#include <cmath>

namespace fusion::solve::multigrid {
namespace {

/// A pivot below this part of its diagonal is all rounding.
constexpr double least_pivot = 1e-14;
/// How many times more another equation must bear on solvability than the last, to replace it as
/// the one that a singular system does without.
constexpr double most_skew = 100;
/// Fill decays away from the diagonal, and would be slow to multiply once it is subnormal.
constexpr double negligible = 1e-50;

/// The order of the points that makes the band narrowest. A periodic axis is numbered from both
/// ends in turn, so that its ends are neighbours.
class Numbering {
public:
  explicit Numbering(const Mesh &mesh) : n(mesh.n) {
    for (int axis = 0; axis < 3; ++axis)
      reach[axis] = std::min<Index>(n[axis] - 1, mesh.wraps[axis] ? 2 : 1);
    int axes[] = {0, 1, 2};
    std::ranges::sort(axes, {}, [&](int axis) { return 2 * n[axis] >> (reach[axis] == 2); });
    Index stride = 1;
    for (const int axis : axes) {
      strides[axis] = stride;
      width += reach[axis] * stride;
      stride *= n[axis];
    }
  }

  Index operator()(Index i, Index j, Index k) const { return at(0, i) + at(1, j) + at(2, k); }

  Index width = 0; ///< On each side of the diagonal.

private:
  Index at(int axis, Index index) const {
    if (reach[axis] == 2)
      index = std::min(2 * index, 2 * (n[axis] - index) - 1);
    return index * strides[axis];
  }

  std::array<Index, 3> n, reach{}, strides{};
};

template <class Real>
class BandLevel final : public Level<Real> {
public:
  BandLevel(const Stencil<double> &op, const Design &design);

  void solve_below(Ascent) override;

private:
  using Level<Real>::mesh;

  template <class Action>
  void for_each_point(const Action &action) const {
    for (Index i = 0; i < mesh.n[0]; ++i)
      for (Index j = 0; j < mesh.n[1]; ++j)
        for (Index k = 0; k < mesh.n[2]; ++k)
          action(i, j, k);
  }

  /// Becomes the inverse of the pivot.
  double *diagonal(Index row) const { return band + row * (2 * width + 1) + width; }
  void assemble(const Stencil<double> &op, double factor);
  /// The point of `dropped`, if there is one, is set to zero in place of its equation.
  void eliminate(Index dropped);
  /// Where the left null vector is largest, given the factors without the last equation. With a
  /// flow it may be exponentially smaller at the last point than upstream.
  Index weightiest_row();

  const Numbering number;
  const Index size, width;
  double *band = nullptr;
  double *values = nullptr; ///< With zeros for the band's width at each end.
};

template <class Real>
BandLevel<Real>::BandLevel(const Stencil<double> &op, const Design &design)
    : Level<Real>(design.arena, op.mesh), number(mesh), size(mesh.points()), width(number.width) {
  if (mesh.slab().empty())
    return;
  const auto zeros = [&](Index count) {
    return reinterpret_cast<double *>(design.arena.take(8 * (count + widest_vector), true));
  };
  band = zeros(size * (2 * width + 1));
  values = zeros(size + 2 * width) + width;
  assemble(op, design.factor);
  eliminate(design.singular ? size - 1 : -1);
  if (!design.singular || op.symmetric)
    return;
  if (const Index row = weightiest_row(); row != size - 1) {
    std::fill_n(band, size * (2 * width + 1), 0);
    assemble(op, design.factor);
    eliminate(row);
  }
}

template <class Real>
void BandLevel<Real>::assemble(const Stencil<double> &op, double factor) {
  for (const Offset o : op.offsets) {
    const Slot slots[] = {op.slot(o, {0, 0, 0}), op.slot(o, {0, 0, 1})};
    const auto next = [&](int axis, Index index) {
      index += o[axis];
      return index < 0 ? mesh.n[axis] - 1 : index < mesh.n[axis] ? index : 0;
    };
    for_each_point([&](Index i, Index j, Index k) {
      const Slot slot = slots[k & 1];
      const Index row = number(i, j, k);
      if (const double weight = op.rows.around(i, j)[slot.row][slot.at + k / 2]; weight != 0)
        diagonal(row)[number(next(0, i), next(1, j), next(2, k)) - row] += factor * weight;
    });
  }
}

template <class Real>
void BandLevel<Real>::eliminate(Index dropped) {
  for (Index row = 0; row < size; ++row)
    values[row] = least_pivot * std::abs(*diagonal(row));
  for (Index row = 0; row < size; ++row) {
    double *const pivot = diagonal(row);
    *pivot = row == dropped || std::abs(*pivot) <= values[row] ? 0 : 1 / *pivot;
    const Index count = std::min(width, size - 1 - row);
    for (Index step = 1; step <= count; ++step) {
      double *const below = diagonal(row + step) - step;
      *below *= *pivot;
      if (std::abs(*below) > negligible)
        add(below + 1, pivot + 1, -*below, count);
    }
  }
}

template <class Real>
Index BandLevel<Real>::weightiest_row() {
  Index best = size - 1;
  values[best] = 1 / most_skew;
  for (Index row = size - 2; row >= 0; --row) {
    const Index count = std::min(width, size - 1 - row);
    values[row] = 0;
    for (Index step = 1; step <= count; ++step)
      values[row] -= diagonal(row + step)[-step] * values[row + step];
    // The largest so far stays at 1, so that nothing overflows.
    if (const double weight = std::abs(values[row]); weight > 1) {
      best = row;
      shift(values + row, 0, 1 / weight, count + 1);
    }
  }
  return best;
}

template <class Real>
void BandLevel<Real>::solve_below(Ascent) {
  if (!band)
    return;
  for_each_point(
      [&](Index i, Index j, Index k) { values[number(i, j, k)] = this->b(i, j)[mesh.at(k)]; });
  substitute(values, band, size, width);
  for_each_point([&](Index i, Index j, Index k) {
    this->x(i, j)[mesh.at(k)] = static_cast<Real>(values[number(i, j, k)]);
    if (k == mesh.n[2] - 1)
      mesh.wrap(this->x(i, j));
  });
  this->x.exchange();
}

} // namespace

bool Budget::allows(const Mesh &mesh) const {
  const auto width = static_cast<double>(Numbering(mesh).width);
  const auto size = static_cast<double>(mesh.points());
  return size * (2 * width + 1) <= entries && 2 * size * width * width <= operations;
}

Budget Budget::slight(const Mesh &finest) {
  const auto points = static_cast<double>(finest.points());
  return {points / 4 + 500, 10 * points + 1e4};
}

Budget Budget::ample(const Mesh &finest, Index systems) {
  const auto points = static_cast<double>(finest.points());
  return {80 * points + 1e7 / static_cast<double>(systems), 2e3 * points + 4e9};
}

template <class Real>
LevelPointer<Real> make_band_level(const Stencil<double> &op, const Design &design) {
  if (op.mesh.holders() == 1)
    return std::make_unique<BandLevel<Real>>(op, design);
  return make_moved_level<Real>(design.arena, op, 1, centre, [&](const auto &whole) {
    return make_band_level<Real>(whole, design);
  });
}

template LevelPointer<float> make_band_level(const Stencil<double> &, const Design &);
template LevelPointer<double> make_band_level(const Stencil<double> &, const Design &);

} // namespace fusion::solve::multigrid
