#include "fusion/kernel.h"

#include "core/elements.h"

#include <algorithm>
#include <ranges>

namespace fusion {

bool may_stream(const Tile &tile, Items<const Array *> arrays) {
  return tile.stream && std::ranges::all_of(arrays, [](const Array *array) {
           constexpr Index line_bytes = simd::line * sizeof(double);
           return reinterpret_cast<std::uintptr_t>(array->origin) % line_bytes == 0 &&
                  (array->rank == 1 ||
                   array->strides[array->rank - 2] * bytes_of(array->element) % line_bytes == 0);
         });
}

Index count_where(const Context &context, int axis, Points points, Comparison comparison,
                  double value) {
  if (__builtin_isnan(value))
    return 0;
  // Coordinates ascend.
  const auto indices = std::views::iota(Index{0}, context.count(axis, points));
  const bool strict = comparison == Comparison::lt || comparison == Comparison::ge;
  const auto below = static_cast<Index>(
      std::ranges::partition_point(indices,
                                   [&](Index index) {
                                     const double coordinate =
                                         context.coordinate(axis, points, index);
                                     return strict ? coordinate < value : coordinate <= value;
                                   }) -
      indices.begin());
  const bool wants_below = comparison == Comparison::lt || comparison == Comparison::le;
  return wants_below ? below : std::ssize(indices) - below;
}

} // namespace fusion
