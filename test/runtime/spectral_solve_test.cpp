// The method `spectral`.
#include "random_systems.h"

#include <numbers>

namespace fusion::solve {
namespace {

constexpr Rule neumann = Rule::neumann, dirichlet = Rule::dirichlet;

Outcome solved(TestSystem &test) {
  test.set_up(spectral_entry, settings_for(Method::spectral));
  return test.solve();
}

/// `u[s, x, y]`, with a second difference along y, which is periodic.
struct Planes : TestSystem {
  Planes(const Options &options, AxisKind kind, Rule rule, Element element = Element::real)
      : TestSystem(options), s(axis("s", AxisKind::range, 2)), x(axis("x", kind, 5)),
        y(axis("y", AxisKind::periodic, 6)) {
    layout({x, y});
    unknown("u", {along(s), along(x, kind == AxisKind::periodic ? Rule::none : rule), along(y)},
            element);
  }

  void expect_solved_with_zero_mean() {
    solved(*this);
    EXPECT_LT(residual(), 1e-13);
    const std::vector<Number> values = solution();
    Number mean;
    for (Index i = 0; i < 30; ++i)
      mean += system.axis(x).weight(Points::whole, i / 6) * values[i];
    EXPECT_LT(std::abs(mean), 1e-13);
  }

  const int s, x, y;
};

constexpr AxisKind kinds[] = {AxisKind::periodic, AxisKind::nodes, AxisKind::cells};

TEST(SpectralSolve, RandomSystems) {
  for (int seed = 0; seed < RandomSystem::seeds(); ++seed) {
    SCOPED_TRACE(seed);
    RandomSystem test(seed, Method::spectral);
    test.expect_stable(solved(test));
  }
}

TEST(SpectralSolve, OnlyTheSingularSystemsLoseAConstant) {
  for (const Options &options : all_splits())
    for (const AxisKind kind : kinds)
      for (const Element element : {Element::real, Element::complex}) {
        Planes test(options, kind, neumann, element);
        test.laplacian(0, test.x);
        test.laplacian(0, test.y, element == Element::real ? 3 : Number(3, 1));
        if (element == Element::real)
          test.term(0, 0, {0, 0, 0},
                    test.input({along(test.s)}, [](const Point &p) { return -1.0 * p[0]; }));
        test.finish();
        test.expect_solved_with_zero_mean();
      }
}

TEST(SpectralSolve, AnAxisMayComeApartAndTogether) {
  for (const Options &options : all_splits())
    for (const AxisKind kind : kinds) {
      Planes test(options, kind, neumann);
      test.laplacian(0, test.x);
      test.laplacian(0, test.y);
      test.finish();
      for (const int unused : {0, 1, -1}) {
        for (int i = 0; i < 6; ++i)
          TestSystem::fill(*test.inputs[i], [&](const Point &) {
            return i / 3 == unused ? 0.0 : i % 3 == 1 ? -2.0 : 1.0;
          });
        test.expect_solved_with_zero_mean();
      }
    }
}

TEST(SpectralSolve, OneSidedDifferencesMoveThePin) {
  for (const Index offset : {-1, 1}) {
    Planes test({}, AxisKind::cells, neumann);
    test.laplacian(0, test.y);
    test.term(0, 0, {0, offset, 0}, test.number(1));
    test.term(0, 0, {0, 0, 0}, test.number(-1));
    test.finish();
    test.expect_solved_with_zero_mean();
  }
}

TEST(SpectralSolve, ALargePlaneHasTheExactSolution) {
  constexpr Index nx = 250, ny = 270;
  constexpr double turn = 2 * std::numbers::pi;
  for (const AxisKind kind : {AxisKind::periodic, AxisKind::nodes}) {
    const bool wraps = kind == AxisKind::periodic;
    TestSystem test;
    const int x = test.axis("x", kind, wraps ? nx : nx + 1),
              y = test.axis("y", AxisKind::periodic, ny);
    test.layout({x, y});
    test.unknown("u", {along(x, wraps ? Rule::none : dirichlet), along(y)});
    test.laplacian(0, x);
    test.laplacian(0, y);
    test.finish();
    const auto wave = [&](const Point &p) {
      return std::sin(turn * 3 * p[0] / nx) * std::cos(turn * 40 * p[1] / ny + 1);
    };
    const double symbol = 2 * std::cos(turn * 3 / nx) + 2 * std::cos(turn * 40 / ny) - 4;
    TestSystem::fill(*test.right_sides[0], [&](const Point &p) { return symbol * wave(p); });
    solved(test);
    const std::vector<Number> values = test.solution();
    double error = 0;
    for (Index i = ny; i < nx * ny; ++i)
      error = std::max(error, std::abs(values[i] - wave({i / ny, i % ny})));
    EXPECT_LT(error, 1e-11);
  }
}

TEST(SpectralSolve, FailuresReachEveryRank) {
  for (const Options &options : all_splits())
    for (const AxisKind kind : {AxisKind::periodic, AxisKind::cells}) {
      // 1 + 2 cos(2 pi/3) is zero, but for rounding.
      Planes singular(options, kind, dirichlet), given(options, kind, dirichlet);
      for (const Index offset : {-1, 0, 1})
        singular.term(0, 0, {0, 1, offset}, singular.number(0.1));
      singular.finish();
      EXPECT_EQ(failure_of([&] { solved(singular); }), "singular: the matrix is singular");

      given.laplacian(0, given.x);
      given.laplacian(0, given.y);
      given.finish();
      TestSystem::fill(*given.right_sides[0],
                       [](const Point &p) { return p == Point{1, 4, 5} ? NAN : 1.0; });
      EXPECT_HAS(failure_of([&] { solved(given); }), "not_finite: the right side");
    }
}

} // namespace
} // namespace fusion::solve
