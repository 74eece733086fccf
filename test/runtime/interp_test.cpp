// Interpolants, against what they must reproduce exactly.
#include "support.h"

#include <cmath>
#include <numbers>

namespace fusion::interp {
namespace {

double evaluate(const Scheme &scheme, std::vector<double> values, double position) {
  if (scheme.is_spline())
    scheme.fit({reinterpret_cast<std::byte *>(values.data()), sizeof(double)});
  const Taps taps = scheme.at(position);
  double sum = 0;
  for (int j = 0; j < scheme.taps(); ++j)
    sum += taps.weights[j] * values.at(taps.indices[j]);
  return sum;
}

std::vector<double> sampled(Index n, const std::function<double(double)> &formula) {
  std::vector<double> values;
  for (Index i = 0; i < n; ++i)
    values.push_back(formula(static_cast<double>(i)));
  return values;
}

constexpr std::pair<Interpolant, int> all_kinds[] = {
    {Interpolant::spline, 1},   {Interpolant::spline, 3},   {Interpolant::spline, 5},
    {Interpolant::lagrange, 1}, {Interpolant::lagrange, 3}, {Interpolant::lagrange, 5},
    {Interpolant::lagrange, 7}};

TEST(Interp, ReproducesPolynomialsAndClampsAtEnds) {
  for (const auto &[kind, degree] : all_kinds)
    for (const Index n : {degree + 1, degree + 2, 17}) {
      const auto polynomial = [&, d = degree](double s) {
        return std::pow(2 * s / n - 0.7, d) + s;
      };
      const Scheme scheme(kind, degree, n, false);
      const auto last = static_cast<double>(n - 1);
      for (const double s : {-HUGE_VAL, -1.0, 0.3, last / 2 + 0.1, last - 0.2, last, 1e300})
        EXPECT_NEAR(evaluate(scheme, sampled(n, polynomial), s),
                    polynomial(std::clamp(s, 0.0, last)), 1e-12);
    }
}

TEST(Interp, PassesThroughThePointsOfARingOfAnySize) {
  for (const auto &[kind, degree] : all_kinds)
    for (const Index n : {1, 2, 3, 4, 9, 80}) {
      const std::vector<double> values = sampled(n, [](double s) { return std::cos(s * s); });
      const Scheme scheme(kind, degree, n, true);
      for (Index i = -n; i < 2 * n; i += 1 + n / 9)
        EXPECT_NEAR(evaluate(scheme, values, i + 1e6 * n), values[(i + n) % n], 1e-14);
      EXPECT_NEAR(evaluate(scheme, values, -1e-17), values[0], 1e-14);
      EXPECT_TRUE(std::isnan(evaluate(scheme, values, NAN)));
      EXPECT_TRUE(std::isnan(evaluate(scheme, values, HUGE_VAL)));
    }
}

TEST(Interp, ACubicSplineBetweenPointsHasItsKnownGain) {
  const double k = 2 * std::numbers::pi * 3 / 16;
  const double gain = (23 * std::cos(k / 2) + std::cos(3 * k / 2)) / (8 * (2 + std::cos(k)));
  EXPECT_NEAR(evaluate({Interpolant::spline, 3, 16, true},
                       sampled(16, [&](double s) { return std::cos(k * s); }), 15.5),
              gain * std::cos(k * 15.5), 1e-14);
}

TEST(Interp, TakesComplexValuesAlongTwoAxesOfASplitArray) {
  TestRun test;
  Context &context = test.context;
  context.define_axis("x", AxisKind::nodes, 1, 2, 6, here);
  context.define_axis("y", AxisKind::cells, 0, 1, 4, here);
  context.define_axis("s", AxisKind::range, 3, here);
  context.declare_layout("home", {2});
  const Dim half = {0, Points::half, 1, 0, false};
  Array &source =
      context.declare_array("u", Element::complex, 0, {whole(1), whole(2), half}, forever);
  Array &target = context.declare_array("w", Element::complex, 0, {whole(0), whole(2)}, forever);
  Array &xs = context.declare_array("xs", Element::real, 0, {whole(2), whole(0)}, forever);
  Array &y = context.declare_array("y", Element::real, replicated, {}, forever);
  context.allocate();
  const auto exact = [](double x, double y, Index s) {
    return Complex{x * x * x * y * y, s * y - x};
  };
  const auto foot = [](Index i, Index s) { return 1.2 + 0.1 * i + 0.03 * s; };
  for (const Point &p : points_of(3, source.owned))
    at<Complex>(source, p) = exact(1.1 + 0.2 * p[2], 0.125 + 0.25 * p[0], p[1]);
  for (const Point &p : points_of(2, xs.owned))
    at<double>(xs, p) = foot(p[1], p[0]);
  at<double>(y, {}) = 0.4;

  const auto interpolate = [&](Index degree) {
    interpolate_along(context, target, source, Interpolant::spline, degree, {0, 1}, {&xs, &y},
                      here);
  };
  EXPECT_HAS(error_of([&] { interpolate(4); }), "'spline' must be 1, 3 or 5, but is 4");
  EXPECT_HAS(error_of([&] { interpolate(5); }), "'x' has 5 points, but an interpolant of degree 5");
  interpolate(3);
  for (const Point &p : points_of(2, target.owned)) {
    const Complex expected = exact(foot(p[0], p[1]), 0.4, p[1]);
    EXPECT_NEAR(at<Complex>(target, p).re, expected.re, 1e-13);
    EXPECT_NEAR(at<Complex>(target, p).im, expected.im, 1e-13);
  }
}

} // namespace
} // namespace fusion::interp
