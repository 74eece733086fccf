// Singular systems: which are, and how they are solved.
#include "dense_method.h"
#include "solve_support.h"

namespace fusion::solve {
namespace {

/// `u[x, y]`, with a second difference along each axis.
struct Plane : TestSystem {
  Plane(const Options &options, AxisKind kind, Rule low, Rule high, Number along_x = 1,
        Element element = Element::real)
      : TestSystem(options), x(axis("x", kind, 5)), y(axis("y", AxisKind::periodic, 4)) {
    layout({x, y});
    unknown("u", {along(x, low, high), along(y)}, element);
    laplacian(0, x, along_x);
    laplacian(0, y);
  }

  /// For each index along x, 'f' if its system is free; or "none".
  std::string freedom() {
    finish();
    const Gauges gauges(op());
    if (!gauges.any())
      return "none";
    bool free[5] = {};
    for (const Point &point : points_of(2, unknowns[0]->owned))
      free[point[0]] = gauges.is_free(gauges.system_of(point.data()));
    run.ranks().combine(free, 5, Element::boolean, Combiner::max);
    std::string text;
    for (const bool is_free : free)
      text += is_free ? 'f' : '-';
    return text;
  }

  const int x, y;
};

constexpr Rule neumann = Rule::neumann, dirichlet = Rule::dirichlet;

TEST(Gauges, WallsFixOnlyTheSystemsThatReachThem) {
  for (const Options &options : all_splits()) {
    EXPECT_EQ(Plane(options, AxisKind::nodes, neumann, neumann).freedom(), "fffff");
    EXPECT_EQ(Plane(options, AxisKind::periodic, Rule::none, Rule::none).freedom(), "fffff");
    EXPECT_EQ(Plane(options, AxisKind::nodes, neumann, dirichlet).freedom(), "none");
    EXPECT_EQ(Plane(options, AxisKind::cells, dirichlet, neumann).freedom(), "none");
    EXPECT_EQ(Plane(options, AxisKind::cells, neumann, Rule::value).freedom(), "none");
    EXPECT_EQ(Plane(options, AxisKind::nodes, dirichlet, neumann, 0).freedom(), "-ffff");
  }
}

TEST(Gauges, OnePointFixesItsSystem) {
  const auto at_one_point = [](double value) {
    return [value](const Point &p) { return p == Point{2, 1} ? value : 1 - value; };
  };
  for (const Options &options : all_splits())
    for (const double along_x : {0.0, 1.0}) {
      Plane masked(options, AxisKind::cells, neumann, neumann, along_x);
      masked.mask(0, at_one_point(0));
      EXPECT_EQ(masked.freedom(), along_x == 0 ? "ff-ff" : "none");
      for (const double shift : {1e-13, 1e-10}) {
        Plane shifted(options, AxisKind::cells, neumann, neumann, along_x / shift);
        shifted.laplacian(0, shifted.y, 1 / shift);
        shifted.term(0, 0, {0, 0},
                     shifted.input({along(shifted.x), along(shifted.y)}, at_one_point(1)));
        EXPECT_EQ(shifted.freedom(), shift < 1e-12 ? "fffff" : along_x == 0 ? "ff-ff" : "none");
      }
    }
}

TEST(Gauges, TheSolutionHasZeroMean) {
  for (const Options &options : all_splits()) {
    Plane test(options, AxisKind::nodes, neumann, neumann, {2, 1}, Element::complex);
    // A drift, so that the constant is no plain mean of the right side.
    const int drift = test.input({along(test.x), along(test.y)}, noise(1));
    test.term(0, 0, {1, 0}, drift);
    test.term(0, 0, {0, 1}, test.input({along(test.x), along(test.y)}, [](const Point &p) {
      return -noise(1)(p);
    }));
    test.finish();
    test.set_up(dense_entry, settings_for(Method::direct));
    for (const int seed : {1, 2}) {
      TestSystem::fill(*test.right_sides[0], noise(seed));
      test.solve();
      EXPECT_LT(test.residual(), 1e-13);
      Number sum;
      const std::vector<Number> u = test.solution();
      for (int i = 0; i < 20; ++i)
        sum += u[i] * (i < 4 || i >= 16 ? 0.5 : 1);
      EXPECT_LT(std::abs(sum), 1e-13);
    }
  }
}

TEST(Gauges, OnlyTheSingularSystemsOfABatchLoseAConstant) {
  for (const Options &options : all_splits()) {
    Plane test(options, AxisKind::nodes, dirichlet, neumann, 0);
    test.term(0, 0, {0, 0},
              test.input({along(test.x)}, [](const Point &p) { return -(p[0] % 2); }));
    test.finish();
    TestSystem::fill(*test.right_sides[0], [](const Point &p) { return p[1] % 2 ? 7 : -1; });
    test.set_up(dense_entry, settings_for(Method::direct));
    test.solve();
    const std::vector<Number> u = test.solution();
    for (int i = 4; i < 20; ++i)
      EXPECT_NEAR(u[i].real(), i / 4 % 2 ? -3 + (i % 2 ? -0.8 : 0.8) : i % 2 ? -1 : 1, 1e-13) << i;
  }
}

/// `low u[x-1] - (low + high) u + high u[x+1] = b`, with no flux through the walls.
double residual_with_drift(double low, double high) {
  TestSystem test;
  const int x = test.axis("x", AxisKind::cells, 21);
  test.layout({x});
  test.unknown("u", {along(x, neumann)});
  test.term(0, 0, {-1}, test.number(low));
  test.term(0, 0, {0}, test.number(-low - high));
  test.term(0, 0, {1}, test.number(high));
  test.finish();
  test.set_up(dense_entry, settings_for(Method::direct));
  test.solve();
  return test.residual();
}

TEST(Gauges, RowsThatHardlyBearOnSolvabilityCostNoAccuracy) {
  EXPECT_LT(residual_with_drift(1, 8), 1e-13);
  EXPECT_LT(residual_with_drift(1, 0), 1e-13);
  EXPECT_LT(residual_with_drift(0, 1), 1e-13);
}

} // namespace
} // namespace fusion::solve
