// A kernel's side of an exact sum to a scalar, which `--reproducible` uses.
#pragma once

#include "fusion/simd.h"

namespace fusion {

/// Adds terms to the real (0) or imaginary (1) part of the exact sum in a thread's partial.
void add_exactly(void *partial, int part, const double *terms, Index count);

/// Collects the terms of one part, since the runtime adds many much faster than a few.
class Tally {
public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only `count` terms are read.
  Tally(void *partial, int part) : partial(partial), part(part) {}
  Tally(const Tally &) = delete;
  Tally &operator=(const Tally &) = delete;
  ~Tally() { add_exactly(partial, part, held, count); }

  /// Takes a real, or a vector of them.
  template <class T>
  FUSION_INLINE void add(T terms) {
    const Index start = count;
    simd::store(held + start, terms);
    count = start + simd::lanes<T>;
    if (count > capacity - simd::line) [[unlikely]] {
      add_exactly(partial, part, held, count);
      count = 0;
    }
  }

private:
  static constexpr Index capacity = 512;

  alignas(Real8) double held[capacity];
  Index count = 0;
  void *partial;
  int part;
};

} // namespace fusion
