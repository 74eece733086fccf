#include "support.h"

#include <cmath>
#include <numbers>

namespace fusion {
namespace {

using enum AxisKind;

template <class Function>
double integral(const Axis &axis, Points points, Function function) {
  double sum = 0;
  for (Index i = 0; i < axis.count(points); ++i)
    sum += axis.weight(points, i) * function(axis.coordinate(points, i));
  return sum;
}

TEST(Axis, UniformPointsAndWalls) {
  const Axis ring("x", periodic, 1, 3, 4, here);
  EXPECT_EQ(ring.coordinate(Points::whole, -1), 2.5);
  EXPECT_EQ(ring.coordinate(Points::half, 4), 1.25);
  const Axis corners("x", nodes, 0.1, 0.7, 38, here);
  EXPECT_EQ(corners.count(Points::half), 37);
  EXPECT_EQ(corners.coordinate(Points::whole, 37), 0.7);
  const Axis centres("x", cells, 0, 2, 4, here);
  EXPECT_EQ(centres.count(Points::half), 5);
  EXPECT_EQ(centres.coordinate(Points::whole, -1), -0.25);
  EXPECT_EQ(centres.coordinate(Points::half, 4), 2);
}

TEST(Axis, UniformWeightsIntegrateALineExactly) {
  for (const AxisKind kind : {nodes, cells})
    for (const Points points : {Points::whole, Points::half})
      EXPECT_EQ(integral(Axis("x", kind, 0, 2, kind == nodes ? 5 : 4, here), points,
                         [](double x) { return x + 1; }),
                4);
}

TEST(Axis, GaussRulesAreExactForPolynomials) {
  for (const Index n : {3, 4, 31, 400}) {
    EXPECT_NEAR(integral(Axis("x", gauss_legendre, 1, 2, n, here), Points::whole,
                         [](double x) { return std::pow(x, 5); }),
                10.5, 1e-11);
    EXPECT_NEAR(integral(Axis("x", gauss_laguerre, 0, 0, n, here), Points::whole,
                         [](double x) { return std::pow(x, 3) * std::exp(-x); }),
                6, 1e-11);
    EXPECT_NEAR(integral(Axis("x", gauss_hermite, 0, 0, n, here), Points::whole,
                         [](double x) { return std::pow(x, 4) * std::exp(-x * x); }),
                0.75 * std::sqrt(std::numbers::pi), 1e-11);
  }
  EXPECT_EQ(Axis("x", gauss_hermite, 0, 0, 5, here).coordinate(Points::whole, 2), 0);
  EXPECT_EQ(Axis("x", gauss_laguerre, 0, 0, 1, here).coordinate(Points::whole, 0), 1);
}

TEST(Axis, Modes) {
  const Axis base("x", periodic, 0, std::numbers::pi, 8, here);
  const Axis all("k", modes, base, {}, here), half("k", half_modes, base, {}, here);
  EXPECT_EQ(all.size(), 8);
  EXPECT_EQ(all.coordinate(Points::whole, 0), -8);
  EXPECT_EQ(half.size(), 5);
  EXPECT_EQ(Axis("k", modes, base, 3, here).size(), 7);
  EXPECT_HAS(error_of([&] { Axis("k", modes, base, 4, here); }), "allow only 0 to 3");
}

TEST(Axis, RefusesBadSizesAndEnds) {
  EXPECT_EQ(error_of([] { Axis("x", cells, 0, 1, 0, here); }),
            "1 test.fus:3:5: error: axis 'x' has size 0, but needs at least 1 point");
  EXPECT_HAS(error_of([] { Axis("x", nodes, 0, 1, 1, here); }), "at least 2 points");
  EXPECT_HAS(error_of([] { Axis("x", periodic, 1, 1, 4, here); }), "runs from 1.0 to 1.0");
}

TEST(Axis, SharesTileTheSlotsEvenly) {
  for (const AxisKind kind : {periodic, nodes, cells})
    for (Index n = 2; n < 12; ++n)
      for (int parts = 1; parts < 15; ++parts) {
        const Axis axis("x", kind, 0, 1, n, here);
        Index next = 0;
        for (int part = 0; part < parts; ++part) {
          const Interval share = axis.share(parts, part);
          EXPECT_EQ(share.begin, next);
          EXPECT_LE(share.size(), (axis.slots() + parts - 1) / parts + (parts >= n - 1));
          for (; next < share.end; ++next)
            EXPECT_EQ(axis.owner(parts, next), part);
        }
        EXPECT_EQ(next, axis.slots());
      }
}

TEST(Axis, TabulatesTheWholeWindow) {
  TestRun test;
  test.context.define_axis("x", periodic, 0, 8, 4, here);
  Array &index =
      test.context.declare_array("i", Element::integer, replicated, {whole(0, 2)}, forever);
  Array &weight = test.context.declare_array("w", Element::real, replicated, {whole(0)}, forever);
  test.context.allocate();
  test.context.tabulate(index, Profile::index);
  test.context.tabulate(weight, Profile::mean_weight);
  EXPECT_EQ(at<Index>(index, {-2}), 2);
  EXPECT_EQ(at<Index>(index, {5}), 1);
  EXPECT_EQ(at<double>(weight, {3}), 0.25);
}

} // namespace
} // namespace fusion
