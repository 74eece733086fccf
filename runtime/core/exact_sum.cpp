#include "core/exact_sum.h"

#include "fusion/math.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace fusion {
namespace {

static_assert(sizeof(ExactSum) == ExactSum::words * sizeof(Index));

constexpr int fraction_bits = 52, bias = 1023, special_exponent = 2047;
/// Two sums with this load still add up without overflow.
constexpr Index most_load = Index{1} << 21;

// Many terms are first condensed into a few, in floating point but with no error, by the extraction
// of Rump, Ogita and Oishi (SIAM J. Sci. Comput. 31, 2008): adding a term to a much larger pivot
// takes off its leading bits, and leaves the rest for a smaller pivot.
constexpr int block_bits = 9;
constexpr std::size_t block_terms = 1U << block_bits, fewest_condensed = 16;
/// Terms go in two vectors at a time, which hides the latency of an addition.
constexpr std::size_t lanes = simd::lanes<Real4>, stride = 2 * lanes;
/// A pivot stays in its binade if it is so many bits above the largest term.
constexpr int headroom = block_bits + 2;
/// A pivot for a larger term would overflow.
constexpr double largest_condensed = 0x1p1000;

/// A pivot for terms below `2^(exponent + 1)`.
double pivot_for(int exponent) {
  const auto biased = static_cast<std::uint64_t>(std::max(exponent + headroom + bias, 1));
  return std::bit_cast<double>((2 * biased + 1) << (fraction_bits - 1U));
}

/// The largest magnitudes so far, but for NaNs.
struct Peak {
  Real4 most[2] = {};

  FUSION_INLINE void note(std::size_t half, const Real4 &terms) {
    const Real4 sizes = math::abs(terms);
    most[half] = sizes > most[half] ? sizes : most[half];
  }
  FUSION_INLINE double value() const {
    const Real4 both = most[0] > most[1] ? most[0] : most[1];
    return std::max({both[0], both[1], both[2], both[3]});
  }
};

class Slice {
public:
  FUSION_INLINE explicit Slice(double pivot)
      : pivot(pivot), sums{simd::splat<Real4>(pivot), simd::splat<Real4>(pivot)} {}

  /// Leaves in `terms` the bits that are too low for it.
  FUSION_INLINE void take(std::size_t half, Real4 &terms) {
    const Real4 next = sums[half] + terms;
    terms -= next - sums[half];
    sums[half] = next;
  }
  FUSION_INLINE double total() const {
    const Real4 both = (sums[0] - pivot) + (sums[1] - pivot);
    return (both[0] + both[1]) + (both[2] + both[3]);
  }

private:
  double pivot;
  Real4 sums[2];
};

/// Adds at most a block, in whole strides. Each round takes two slices off the top of what is left,
/// so only terms of very different sizes need a second.
FUSION_INLINE void condense(ExactSum &sum, const double *terms, std::size_t count) {
  alignas(Real4) double rests[block_terms];
  Peak peak;
  for (std::size_t i = 0; i < count; i += stride) {
    peak.note(0, simd::load<Real4>(terms + i));
    peak.note(1, simd::load<Real4>(terms + i + lanes));
  }
  double most = peak.value();
  if (most > largest_condensed) {
    for (const double term : std::span(terms, count))
      sum.add(term);
    return;
  }
  do {
    const int exponent = static_cast<int>(math::bits(most) >> fraction_bits) - bias;
    Slice high(pivot_for(exponent)), low(pivot_for(exponent + headroom - fraction_bits - 1));
    peak = {};
    for (std::size_t i = 0; i < count; i += stride)
#pragma GCC unroll 2
      for (std::size_t half = 0; half < 2; ++half) {
        auto rest = simd::load<Real4>(terms + i + half * lanes);
        high.take(half, rest);
        low.take(half, rest);
        peak.note(half, rest);
        simd::store(rests + i + half * lanes, rest);
      }
    sum.add(high.total());
    sum.add(low.total());
    terms = rests;
    most = peak.value();
  } while (most > 0);
}

// The runtime is built for any processor.
#ifdef __x86_64__
[[gnu::target("avx")]] void condense_256(ExactSum &sum, const double *terms, std::size_t count) {
  condense(sum, terms, count);
}
#endif

void add_block(ExactSum &sum, const double *terms, std::size_t count) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx"))
    return condense_256(sum, terms, count);
#endif
  condense(sum, terms, count);
}

} // namespace

void ExactSum::add(double term) {
  const std::uint64_t bits = math::bits(math::abs(term));
  const auto exponent = static_cast<int>(bits >> fraction_bits);
  if (exponent == special_exponent) {
    above |= term < 0 ? 0 : 1;
    below |= term > 0 ? 0 : 1;
    return;
  }
  // A subnormal has the scale of the least exponent, and no hidden bit.
  const auto place = static_cast<std::uint64_t>(std::max(exponent, 1) - 1);
  const std::uint64_t significand = bits - (place << fraction_bits), shift = place % digit_bits,
                      upper = significand >> (digit_bits - shift);
  const Index sign = term < 0 ? -1 : 1;
  Index *own = digits + place / digit_bits;
  own[0] += sign * static_cast<Index>((significand << shift) & digit_mask);
  own[1] += sign * static_cast<Index>(upper & digit_mask);
  own[2] += sign * static_cast<Index>(upper >> digit_bits);
  if (++load > most_load)
    settle();
}

void ExactSum::add(std::span<const double> terms) {
  while (terms.size() >= fewest_condensed) {
    const std::size_t count = std::min(terms.size() / stride * stride, block_terms);
    add_block(*this, terms.data(), count);
    terms = terms.subspan(count);
  }
  for (const double term : terms)
    add(term);
}

void ExactSum::add(const ExactSum &other) {
  for (int digit = 0; digit < digit_count; ++digit)
    digits[digit] += other.digits[digit];
  above |= other.above;
  below |= other.below;
  load += other.load;
  if (load > most_load)
    settle();
}

void ExactSum::settle() {
  for (int digit = 0; digit + 1 < digit_count; ++digit) {
    digits[digit + 1] += digits[digit] >> digit_bits;
    digits[digit] &= digit_mask;
  }
  load = 1;
  above = above != 0 ? 1 : 0;
  below = below != 0 ? 1 : 0;
}

double ExactSum::value() const {
  if (above != 0 || below != 0)
    return below == 0 ? math::infinity : above == 0 ? -math::infinity : math::not_a_number;
  ExactSum size = *this;
  size.settle();
  const bool negative = size.digits[digit_count - 1] < 0;
  if (negative) {
    for (Index &digit : size.digits)
      digit = -digit;
    size.settle();
  }
  int next = digit_count - 1;
  while (next > 0 && size.digits[next] == 0)
    --next;
  // The leading 63 bits, of which the last is set if any later one is, round as the whole does. A
  // subnormal has fewer bits than a double, so it is not rounded twice.
  Index leading = size.digits[next];
  int place = next * digit_bits;
  bool inexact = false;
  while (next-- > 0) {
    const int taken =
        std::min(std::countl_zero(static_cast<std::uint64_t>(leading)) - 1, digit_bits);
    leading = leading << taken | size.digits[next] >> (digit_bits - taken);
    inexact |= (size.digits[next] & (digit_mask >> taken)) != 0;
    place -= taken;
  }
  const double rounded = std::ldexp(static_cast<double>(leading | (inexact ? 1 : 0)),
                                    place + 1 - bias - fraction_bits);
  return negative ? -rounded : rounded;
}

} // namespace fusion
