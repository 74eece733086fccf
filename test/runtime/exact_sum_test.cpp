#include "core/exact_sum.h"

#include "comm/exact_total.h"
#include "support.h"

#include <bit>
#include <cmath>
#include <random>

namespace fusion {
namespace {

using Terms = std::vector<double>;
using Limits = std::numeric_limits<double>;

std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value); }

/// Adds the terms one by one, in blocks among zeros, and shared out over the ranks.
void expect_sum(Terms terms, double expected) {
  const int rank = world()->rank(), ranks = world()->size();
  ExactSum single, blocked, shared;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    single.add(terms[i]);
    if (static_cast<int>(i % ranks) == rank)
      shared.add(terms[i]);
  }
  terms.resize(terms.size() + 37);
  blocked.add(terms);
  combine(*world(), {&shared, 1});
  for (const ExactSum &sum : {single, blocked, shared})
    EXPECT_EQ(bits(sum.value()), bits(expected)) << sum.value() << " is not " << expected;
}

TEST(ExactSum, RoundsOnceToTheNearestEven) {
  for (const double sign : {1.0, -1.0}) {
    expect_sum({sign, sign * 0x1p-53}, sign);
    expect_sum({sign, sign * 0x1p-53, sign * 0x1p-900}, sign * (1 + 0x1p-52));
    expect_sum({sign * (1 + 0x1p-52), sign * 0x1p-53}, sign * (1 + 0x1p-51));
    expect_sum({sign, -sign * 0x1p-54, -sign * Limits::denorm_min()}, sign * (1 - 0x1p-53));
  }
  expect_sum(Terms(10, 0.1), 1);
}

TEST(ExactSum, SpansTheWholeRange) {
  const double most = Limits::max(), least = Limits::denorm_min();
  expect_sum({1e300, 1, -1e300}, 1);
  expect_sum({most, most, least, -most, -most}, least);
  expect_sum({most, most, -most}, most);
  expect_sum({-most, -most}, -Limits::infinity());
  expect_sum({Limits::min(), -least}, Limits::min() - least);
  expect_sum(Terms(1000, least), 1000 * least);
}

TEST(ExactSum, GivesOneZeroAndOneNaN) {
  const double infinity = Limits::infinity(), nan = Limits::quiet_NaN();
  expect_sum({}, 0.0);
  expect_sum({-0.0, -0.0}, 0.0);
  expect_sum({-1, 1}, 0.0);
  expect_sum({1, infinity, -Limits::max(), -Limits::max()}, infinity);
  expect_sum({-infinity, 1, -infinity}, -infinity);
  expect_sum({infinity, -infinity}, nan);
  expect_sum({-nan}, nan);
  expect_sum({1, std::nan("7"), 1e-300, infinity}, nan);
  expect_sum({1, std::nan("7"), 1e-300}, nan);
}

TEST(ExactSum, CancelsTermsOfAnySizeInAnyOrder) {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): all ranks must agree.
  std::uniform_real_distribution<double> fraction(-1, 1);
  for (const auto &[lowest, highest] :
       {std::pair(0, 0), {-60, 0}, {-1074, -1000}, {900, 1000}, {-1074, 1024}}) {
    std::uniform_int_distribution<int> exponent(lowest, highest);
    Terms terms;
    for (int i = 0; i < 1500; ++i) {
      const double term = std::ldexp(fraction(random), exponent(random));
      terms.insert(terms.end(), {term, -term});
    }
    const double left = std::ldexp(0.7, lowest);
    terms.push_back(left);
    std::ranges::shuffle(terms, random);
    expect_sum(terms, left);
  }
}

TEST(ExactSum, CarriesWhenItsDigitsFill) {
  const double full = 2 - 0x1p-52;
  expect_sum(Terms(4096, full), 4096 * full);
  ExactSum sum;
  sum.add(full);
  for (int i = 0; i < 70; ++i)
    sum.add(ExactSum(sum));
  EXPECT_EQ(sum.value(), 0x1p70 * full);
}

} // namespace
} // namespace fusion
