#include "interp/ends.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace fusion::interp {
namespace {

using Precise = long double;
using Vector = std::vector<Precise>;

/// A point of a spline has no more weight than this, so many points away.
constexpr Precise negligible = 1e-18;
constexpr Index farthest = 56;

/// A uniform spline's values are its coefficients times a polynomial in the shift. These are that
/// polynomial's roots inside the unit circle.
Vector poles_of(int degree) {
  const auto inside = [](Precise sum) { return 2 / (sum - std::sqrt(sum * sum - 4)); };
  // With w = z + 1/z, the cubic's is w + 4, and the quintic's w^2 + 26 w + 64.
  const Precise root = std::sqrt(Precise{105});
  return degree == 3 ? Vector{inside(-4)} : Vector{inside(-13 + root), inside(-13 - root)};
}

/// The difference of some order, which vanishes on polynomials of lower degree.
Vector difference(int order) {
  Vector weights = {1};
  while (std::ssize(weights) <= order) {
    weights.push_back(0);
    for (std::size_t i = weights.size() - 1; i > 0; --i)
      weights[i] -= weights[i - 1];
  }
  return weights;
}

/// As many equations as there are coefficients, which are numbered from `-reach`.
class Equations {
public:
  Equations(Index points, int reach)
      : reach(reach), size(points + 2 * reach), columns(size, Vector(size)) {}

  /// The next equation, whose weights are for the coefficients from `first` on.
  void add(Index first, const Vector &weights) {
    for (Index k = 0; k < std::ssize(weights); ++k)
      columns[first + reach + k][count] += weights[k];
    ++count;
  }

  void equate(Index one, Index other) {
    columns[other + reach][count] = -1;
    add(one, {1});
  }

  /// What the right side of each equation adds to a weighted sum of the solution.
  Vector influence(Index first, const Vector &weights) const {
    std::vector<Vector> rows = columns;
    for (Index row = 0; row < size; ++row) {
      const Index k = row - reach - first;
      rows[row].push_back(k >= 0 && k < std::ssize(weights) ? weights[k] : 0);
    }
    for (Index k = 0; k < size; ++k) {
      const auto magnitude = [k](const Vector &row) { return std::abs(row[k]); };
      std::swap(rows[k], *std::ranges::max_element(std::span(rows).subspan(k), {}, magnitude));
      for (Index row = k + 1; row < size; ++row)
        if (const Precise multiple = rows[row][k] / rows[k][k]; multiple != 0)
          for (Index column = k; column <= size; ++column)
            rows[row][column] -= multiple * rows[k][column];
    }
    Vector result(size);
    for (Index k = size - 1; k >= 0; --k) {
      Precise rest = rows[k][size];
      for (Index column = k + 1; column < size; ++column)
        rest -= rows[k][column] * result[column];
      result[k] = rest / rows[k][k];
    }
    return result;
  }

private:
  int reach;
  Index size, count = 0;
  std::vector<Vector> columns;
};

/// The two ends of a long line act as those of a short one, which stands in for it.
void plan_spline(Recipe &recipe, int degree, bool wraps) {
  const int reach = recipe.reach;
  const Index n = std::min(recipe.points, 2 * farthest);
  const Vector poles = poles_of(degree), smooth = difference(degree + 1);
  const Vector factor =
      reach == 1 ? Vector{1, -poles[0]} : Vector{1, -poles[0] - poles[1], poles[0] * poles[1]};
  recipe.gain = static_cast<double>(factor.back());
  for (int k = 1; k <= reach; ++k)
    recipe.feedback.push_back(static_cast<double>(-factor[k]));

  Equations of_values(n, reach), of_rising(n, reach);
  for (Index i = 0; i < n; ++i)
    of_values.add(i - reach, reach == 1 ? Vector{1, 4, 1} : Vector{1, 26, 66, 26, 1});
  for (Index i = -reach; i < n; ++i)
    of_rising.add(i, factor);
  // Not-a-knot: at the points next to an end, the highest derivative does not jump.
  for (int k = 0; k < reach; ++k) {
    wraps ? of_values.equate(-1 - k, n - 1 - k) : of_values.add(k - reach, smooth);
    for (Equations *equations : {&of_values, &of_rising})
      wraps ? equations->equate(n + k, k) : equations->add(n - 3 - reach - k, smooth);
  }

  const auto stencil_of = [&](const Vector &influence, Index first) {
    Stencil stencil;
    for (Index row = first; row < n; ++row)
      if (const Precise weight = influence[row - first]; std::abs(weight) > negligible)
        stencil.taps.push_back(
            {row < farthest ? row : row - n + recipe.points, static_cast<double>(weight)});
    return stencil;
  };
  for (int k = 0; k < reach; ++k) {
    recipe.before.push_back(stencil_of(of_values.influence(k - reach, factor), 0));
    recipe.after.push_back(stencil_of(of_rising.influence(n + k, {1}), -reach));
  }
}

/// A stencil that has moved inward gives what a centred one does on its polynomial.
Stencil extrapolation(Index first, int degree, Index to) {
  Stencil stencil;
  for (Index row = first; row <= first + degree; ++row) {
    Index above = 1, below = 1;
    for (Index other = first; other <= first + degree; ++other) {
      above *= other == row ? 1 : to - other;
      below *= other == row ? 1 : row - other;
    }
    stencil.taps.push_back({row, static_cast<double>(above) / static_cast<double>(below)});
  }
  return stencil;
}

} // namespace

Recipe::Recipe(Interpolant interpolant, int degree, Index points, bool wraps)
    : points(points), reach(degree / 2), recurs(interpolant == Interpolant::spline && degree > 1),
      last_like(wraps ? reach % points : points - 1) {
  if (recurs) {
    plan_spline(*this, degree, wraps);
    return;
  }
  const auto image = [&](Index row) { return Stencil{{{(row + reach * points) % points, 1}}}; };
  for (Index k = 0; k < reach; ++k) {
    before.push_back(wraps ? image(k - reach) : extrapolation(0, degree, k - reach));
    after.push_back(wraps ? image(points + k)
                          : extrapolation(points - 1 - degree, degree, points + k));
  }
}

} // namespace fusion::interp
