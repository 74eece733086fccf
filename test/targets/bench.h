// Calls a generated kernel with made-up arguments, and prints all that it may have written.
#pragma once

#include "fusion/kernel.h"

#include <cstdio>

namespace bench {

using fusion::Index;

constexpr Index stride = 192, elements = 16 * stride, margin = 4 * stride;

struct Grid final : fusion::Scheme {
  Grid() {
    points = scale = 6;
    inverse_points = 1 / points;
    taps = 4;
  }
  void fit(const fusion::Tile &, const fusion::Array &, const fusion::Array &) const override {}
  void displace(const fusion::Tile &, const fusion::Array &, const fusion::Array &,
                const fusion::Array &) const override {}
};

/// The same on every processor.
inline double next_number() {
  static Index count = 0;
  return fusion::math::unit(fusion::math::hash(1, ++count));
}

/// An array of `T`, which is made of `Part`s.
template <class T, class Part = T>
struct Buffer {
  static constexpr Index count = elements * sizeof(T) / sizeof(Part);

  Buffer() {
    for (Part &part : parts)
      part = static_cast<Part>(sizeof part == 1 ? next_number() > 0 : 3 * next_number());
  }
  T *origin() { return reinterpret_cast<T *>(parts) + margin; }
  void print(const char *label) const {
    std::printf("%s", label);
    for (const Part part : parts)
      std::printf(" %a", static_cast<double>(part));
    std::printf("\n");
  }

  alignas(128) Part parts[count];
};

} // namespace bench
