#include "core/fills.h"

#include "core/arithmetic.h"
#include "core/strided.h"

namespace fusion {
namespace {

template <class T>
void fill(const Array &array, const Box &box, T value) {
  copy(array.element, array.rank, box, View(array),
       View(reinterpret_cast<std::byte *>(&value), array.element, 0, box));
}

template <class T>
T poisonous() {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  if constexpr (std::is_class_v<T>)
    return {nan, nan};
  else if constexpr (std::is_floating_point_v<T>)
    return nan;
  else
    return static_cast<T>(Index{1} << 60);
}

} // namespace

void tabulate(Array &array, const Axis &axis, Profile profile) {
  const Points points = array.dims[0].points;
  const double total = profile == Profile::mean_weight ? axis.total_weight() : 1;
  const auto value_at = [&](Index index) {
    if (profile == Profile::coordinate)
      return axis.coordinate(points, index);
    if (profile == Profile::index || profile == Profile::mode)
      return static_cast<double>(profile == Profile::mode ? axis.mode(index) : axis.wrap(index));
    return axis.weight(points, index) / total;
  };
  for (Index index = array.window[0].begin; index < array.window[0].end; ++index) {
    if (array.element == Element::integer)
      array.data<Index>()[index] = static_cast<Index>(value_at(index));
    else
      array.data<double>()[index] = value_at(index);
  }
}

void clear(Array &array, Combiner combiner, int threads) {
  with_type(array.element, [&]<class T>(T) {
    if (array.rank > 0)
      return fill(array, array.window, neutral<T>(combiner));
    for (int thread = 0; thread < threads; ++thread)
      array.data<T>()[thread * partial_stride] = neutral<T>(combiner);
  });
}

void poison(Array &array) {
  if (volume(array.rank, array.window) == 0)
    return;
  with_stored_type(array.element, [&]<class T>(T) {
    for (const Box &box : difference(array.rank, array.window, array.owned))
      fill(array, box, poisonous<T>());
  });
}

} // namespace fusion
