// Sums of reals that are rounded only once, and so do not depend on the order of their terms.
#pragma once

#include "fusion/types.h"

#include <span>

namespace fusion {

/// One fixed-point number, wide enough for any sum of doubles. Zeroed memory is an empty sum.
class ExactSum {
public:
  void add(double term);
  /// Several times as fast as adding them one by one, from a few dozen terms on.
  void add(std::span<const double> terms);
  void add(const ExactSum &other);

  /// The nearest double, or an infinity if there is none; never -0. It is NaN, always the same one,
  /// if a term was, or if both infinities were added.
  double value() const;

  /// Passes on the digits' carries. The `words` of up to 2^22 settled sums add up, as ints, to
  /// those of their total, which is how they cross ranks.
  void settle();
  static constexpr Index words = 57;

private:
  static constexpr int digit_bits = 40;
  static constexpr Index digit_mask = (Index{1} << digit_bits) - 1;
  static constexpr int digit_count = words - 3;

  Index digits[digit_count] = {}; ///< The lowest first, in units of the least subnormal.
  Index load = 0;                 ///< No digit but the last exceeds so many of its largest value.
  Index above = 0, below = 0;     ///< Not 0 after an infinity of that sign. A NaN counts as both.
};

} // namespace fusion
