// A coarse row is made in two steps. First the fine rows round each coarse point are added up, with
// the weights of restriction, into a *wide* row that reaches two fine points. Its product with a
// neighbour's basis function is then the coefficient towards that neighbour.
#include "solve/multigrid/galerkin.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace fusion::solve::multigrid {
namespace {

/// Where the basis function of the coarse neighbour at `step` has its value for `o`.
Offset reach_of(const Coarsening &coarsening, Offset step, Offset o) {
  for (int axis = 0; axis < 3; ++axis)
    o[axis] += step[axis] * (coarsening.axes[axis] ? 2 : 1);
  return o;
}

/// The offset that a step to a neighbour becomes: along an axis of one point, it leads back to that
/// point or nowhere.
std::optional<Offset> folded(const Mesh &mesh, Offset step) {
  for (int axis = 0; axis < 3; ++axis)
    if (mesh.n[axis] == 1 && std::exchange(step[axis], 0) != 0 && !mesh.wraps[axis])
      return std::nullopt;
  return step;
}

class Recipe {
public:
  Recipe(const Pattern &op, const Coarsening &coarsening, Index restriction);

  template <class Real>
  void make_row(double *row, const Stencil<double> &op, const Basis<Real> &basis,
                const Pattern &result, Index i, Index j) const;

  std::vector<Offset> offsets;

private:
  struct Line {
    Offset offset;
    Products products[2]; ///< By parity.
  };

  void plan_wide_row(const Pattern &op, Index restriction);
  void plan_coarse_row(const Pattern &op);
  /// Across a seam the next coarse point is one fine point away, not two.
  void stretch_at_seams(double *wide_row, Index i, Index j, int parity) const;

  const Coarsening &coarsening;
  const Index half;
  std::vector<Line> wide, coarse;
  std::map<Offset, Index> wide_starts;
};

Recipe::Recipe(const Pattern &op, const Coarsening &coarsening, Index restriction)
    : coarsening(coarsening), half(op.mesh.half()) {
  plan_wide_row(op, restriction);
  plan_coarse_row(op);
}

void Recipe::plan_wide_row(const Pattern &op, Index restriction) {
  const auto line_at = [&](Offset reach) -> Line & {
    const auto [place, is_new] = wide_starts.emplace(reach, std::ssize(wide) * half);
    return is_new ? wide.emplace_back(Line{reach, {}}) : wide[place->second / half];
  };
  for (const Offset o : coarsening.support)
    for (const Offset step : op.offsets) {
      Line &line = line_at(o + step);
      for (int parity = 0; parity < coarsening.halves(); ++parity) {
        const Offset from = {0, 0, parity};
        Slot weight = coarsening.slot(o, from);
        weight.at += restriction;
        line.products[parity].push_back({weight, op.slot(step, from + o)});
      }
    }
  for (int axis = 0; axis < 3; ++axis)
    for (std::size_t n = 0; n < wide.size() && coarsening.axes[axis] && op.mesh.has_seam(axis); ++n)
      if (Offset reach = wide[n].offset; std::abs(reach[axis]) == 1) {
        reach[axis] *= 2;
        line_at(reach);
      }
}

void Recipe::plan_coarse_row(const Pattern &op) {
  std::set<Offset> reached;
  for (const Offset step : offsets_along(op.mesh.extended())) {
    const std::optional<Offset> offset = folded(coarsening.coarse, step);
    if (!offset)
      continue;
    Line line = {*offset, {}};
    for (const Offset o : coarsening.support)
      if (const auto found = wide_starts.find(reach_of(coarsening, step, o));
          found != wide_starts.end())
        for (int parity = 0; parity < coarsening.halves(); ++parity)
          line.products[parity].push_back(
              {coarsening.slot(o, step + Offset{0, 0, parity}), {0, found->second}});
    if (line.products[0].empty())
      continue;
    reached.insert(*offset);
    if (!op.symmetric || *offset >= centre)
      coarse.push_back(std::move(line));
  }
  offsets.assign(reached.begin(), reached.end());
  std::ranges::sort(coarse, {}, &Line::offset);
}

void Recipe::stretch_at_seams(double *wide_row, Index i, Index j, int parity) const {
  for (int axis = 0; axis < 3; ++axis)
    for (const Line &line : wide) {
      Offset far = line.offset;
      if (std::abs(far[axis]) != 1)
        continue;
      const Interval points = coarsening.at_seam(axis, far[axis], i, j, parity);
      if (points.empty())
        continue;
      far[axis] *= 2;
      double *const from = wide_row + wide_starts.at(line.offset);
      double *const to = wide_row + wide_starts.at(far);
      for (Index m = points.begin; m < points.end; ++m)
        to[m] = std::exchange(from[m], 0);
    }
}

template <class Real>
void Recipe::make_row(double *row, const Stencil<double> &op, const Basis<Real> &basis,
                      const Pattern &result, Index i, Index j) const {
  double *const wide_row = scratch<double>(Use::set_up, (std::ssize(wide) + 1) * half);
  double *const in_order = wide_row + std::ssize(wide) * half;
  const Real *const *functions = basis.rows.around(i, j);
  const double *const *fine_rows = op.rows.around(basis.fine_index(0, i), basis.fine_index(1, j));
  for (int parity = 0; parity < basis.halves(); ++parity) {
    const Index count = op.mesh.count(parity);
    for (std::size_t n = 0; n < wide.size(); ++n)
      evaluate(Sum<Real, double>{wide_row + n * half, count, functions, fine_rows,
                                 wide[n].products[parity]});
    if (op.mesh.has_seam())
      stretch_at_seams(wide_row, i, j, parity);
    for (std::size_t n = 0; n < coarse.size(); ++n) {
      double *const line = row + result.line_of(coarse[n].offset);
      double *const out = basis.axes[2] ? in_order : line + parity * half;
      const bool adds = n > 0 && coarse[n - 1].offset == coarse[n].offset;
      evaluate(Sum<Real, double>{out, count, functions, &wide_row, coarse[n].products[parity], 1,
                                 adds ? out : nullptr});
      if (basis.axes[2])
        split(line, line + result.mesh.half(), in_order, count);
    }
  }
  for (const Offset o : result.stored())
    result.mesh.wrap(row + result.line_of(o));
}

} // namespace

template <class Real>
Stencil<double> galerkin(Arena &arena, const Stencil<double> &op, const Basis<Real> &basis) {
  const Recipe recipe(op, basis, basis.restriction());
  Stencil<double> result(arena, Pattern(basis.coarse, recipe.offsets, op.symmetric));
  result.rows.build(
      [&](Index i, Index j, double *row) { recipe.make_row(row, op, basis, result, i, j); });
  return result;
}

template Stencil<double> galerkin(Arena &, const Stencil<double> &, const Basis<float> &);
template Stencil<double> galerkin(Arena &, const Stencil<double> &, const Basis<double> &);

} // namespace fusion::solve::multigrid
