// Interpolants, against what they must reproduce exactly.
#include "interp/kernels.h"
#include "lines/vectors.h"
#include "support.h"

#include <cmath>
#include <numbers>

namespace fusion::interp {
namespace {

using Formula = std::function<double(double)>;

struct Kind {
  Interpolant interpolant;
  int degree;
};

constexpr Kind all_kinds[] = {{Interpolant::spline, 1},   {Interpolant::spline, 3},
                              {Interpolant::spline, 5},   {Interpolant::lagrange, 1},
                              {Interpolant::lagrange, 3}, {Interpolant::lagrange, 5},
                              {Interpolant::lagrange, 7}};

/// A formula's values at 0, 1, ..., n - 1.
struct Line {
  Kind kind;
  Index n;
  bool wraps;
  Formula formula;
  Recipe recipe{kind.interpolant, kind.degree, n, wraps};

  /// Each of so many columns has them.
  std::vector<double> rows(int reals) const {
    std::vector<double> values((n + 2 * most_taps) * reals);
    for (Index i = 0; i < n * reals; ++i)
      values[most_taps * reals + i] = formula(static_cast<double>(Index{i / reals}));
    return values;
  }

  template <Interpolant Which, bool Wraps>
  double sampled(const double *coefficients, double position) const {
    struct Ruler : Scheme {
      void fit(const Tile &, const Array &, const Array &) const override {}
      void displace(const Tile &, const Array &, const Array &, const Array &) const override {}
    } ruler;
    ruler.inverse_points = 1 / (ruler.points = static_cast<double>(n));
    ruler.taps = kind.degree + 1;
    const double alone =
        sample<0>(Index{0}, coefficients, {}, locate<Which, 0, Wraps>(position, ruler));
    const Real4 wide = sample<0>(Int4{}, coefficients, {},
                                 locate<Which, 0, Wraps>(Real4{0, 1, position, 2}, ruler));
    EXPECT_TRUE(wide[2] == alone || (std::isnan(alone) && std::isnan(wide[2])));
    return alone;
  }

  double at(double position) const {
    std::vector<double> values = rows(1);
    double *first = values.data() + most_taps;
    fit_rows(recipe, {{first, 1}, {first, 1}, 1, 128});
    using enum Interpolant;
    if (kind.interpolant == spline)
      return wraps ? sampled<spline, true>(first, position)
                   : sampled<spline, false>(first, position);
    return wraps ? sampled<lagrange, true>(first, position)
                 : sampled<lagrange, false>(first, position);
  }

  /// Row by row.
  std::vector<double> displaced(std::span<const double> distances, int bits) const {
    const int reals = static_cast<int>(distances.size());
    std::vector<double> values = rows(reals), scratch(8 * Displacement::scratch_rows(n));
    double *first = values.data() + Index{most_taps} * reals;
    const Table table = {first, reals};
    displace_rows(recipe, {table, table, reals, bits},
                  {kind.interpolant, wraps, distances.data(), table, scratch.data()});
    return {first, first + n * reals};
  }
};

TEST(Interp, ReproducesPolynomialsAndClampsAtEnds) {
  for (const Kind kind : all_kinds)
    for (const Index n : {kind.degree + 1, kind.degree + 2, 17, 113, 300}) {
      const auto polynomial = [&](double s) {
        return std::pow(2 * s / n - 0.7, kind.degree) + s / n;
      };
      const Line line = {kind, n, false, polynomial};
      const auto last = static_cast<double>(n - 1);
      for (const double s : {-HUGE_VAL, -1.0, 0.3, last / 2 + 0.1, last - 0.2, last, 1e300})
        EXPECT_NEAR(line.at(s), polynomial(std::clamp(s, 0.0, last)), 1e-12);
      EXPECT_TRUE(std::isnan(line.at(NAN)));
    }
}

TEST(Interp, PassesThroughThePointsOfARingOfAnySize) {
  const auto formula = [](double s) { return std::cos(s * s); };
  for (const Kind kind : all_kinds)
    for (const Index n : {1, 2, 3, 4, 9, 80, 200}) {
      const Line line = {kind, n, true, formula};
      for (Index i = -n; i < 2 * n; i += 1 + n / 9)
        EXPECT_NEAR(line.at(i + 1e6 * n), formula((i + n) % n), 1e-14);
      EXPECT_NEAR(line.at(-1e-17), 1, 1e-14);
      EXPECT_TRUE(std::isnan(line.at(NAN)));
      EXPECT_TRUE(std::isnan(line.at(HUGE_VAL)));
      for (const double far : {-1e300, -3e15, 1e16, 7e18, 1e300})
        EXPECT_LT(std::abs(line.at(far)), 3);
    }
}

TEST(Interp, ACubicSplineBetweenPointsHasItsKnownGain) {
  const double k = 2 * std::numbers::pi * 3 / 16;
  const double gain = (23 * std::cos(k / 2) + std::cos(3 * k / 2)) / (8 * (2 + std::cos(k)));
  const Line line = {{Interpolant::spline, 3}, 16, true, [&](double s) { return std::cos(k * s); }};
  EXPECT_NEAR(line.at(15.5), gain * std::cos(k * 15.5), 1e-14);
}

TEST(Interp, ADisplacedLineHasTheSameBitsBesideAnyOthers) {
  std::vector<double> distances = {0, -1e-17, 1, -1, NAN, HUGE_VAL, -HUGE_VAL, 11, -11, 5.5, -5.5};
  while (distances.size() < bundle_reals)
    distances.push_back(std::pow(-1.37, distances.size() - 16.0));
  for (const Kind kind : all_kinds)
    for (const auto &[n, wraps] : {std::pair(11, false), {11, true}, {1, true}, {2, true}}) {
      const Line line = {kind, n, wraps, [](double s) { return std::cos(s * s); }};
      for (int bits = 128; bits <= widest_vector_bits(); bits *= 2) {
        const std::vector<double> together = line.displaced(distances, bits);
        for (int column = 0; column < bundle_reals; ++column) {
          const std::vector<double> alone = line.displaced({&distances[column], 1}, bits);
          for (Index i = 0; i < n; ++i) {
            const double expected = line.at(i + distances[column]),
                         found = together[i * bundle_reals + column];
            ASSERT_EQ(std::isnan(found), std::isnan(expected)) << distances[column];
            if (std::isnan(expected))
              continue;
            ASSERT_EQ(found, alone[i]) << distances[column];
            ASSERT_NEAR(found, expected, 1e-12) << distances[column];
          }
        }
      }
    }
}

} // namespace
} // namespace fusion::interp
