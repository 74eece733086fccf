#include "solve/widening.h"

#include "core/strided.h"
#include "plan/counts.h"

namespace fusion::solve {

static Array widened(Array array) {
  array.element = fusion::widened(array.element);
  return array;
}

Array *Widening::lend(const Array &array, std::size_t place, Arrays &arrays, int threads) {
  if (!is_single(array.element))
    return const_cast<Array *>(&array);
  Array *&wide = copies[place];
  if (!wide)
    wide = &arrays.allocate_like(widened(array), threads);
  convert(wide->element, array.element, array.rank, array.owned, View(*wide), View(array));
  return wide;
}

void Widening::take_back(const Array &array, const Array &lent) {
  if (&array != &lent)
    convert(array.element, lent.element, array.rank, array.owned, View(array), View(lent));
}

Index Widening::forecast_bytes(Domain &domain, const Array &array, int rank) {
  const Array wide = widened(array);
  return is_single(array.element) ? span_of(share_of(domain, wide, rank)) * bytes_of(wide.element)
                                  : 0;
}

} // namespace fusion::solve
