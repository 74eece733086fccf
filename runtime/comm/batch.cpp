#include "comm/batch.h"

#include "core/arithmetic.h"

namespace fusion {

std::vector<Summand> widest_first(std::span<const Summand> summands) {
  std::vector<Summand> sorted;
  for (const Element element :
       {Element::complex, Element::real, Element::integer, Element::boolean})
    for (const Summand &summand : summands)
      if (summand.array->element == element)
        sorted.push_back(summand);
  return sorted;
}

void Batch::add(const Summand &summand, Interval points) {
  if (points.empty())
    return;
  segments.push_back({&summand, points, bytes});
  bytes += points.size() * summand.point_bytes();
}

void Batch::pack(std::byte *buffer) const {
  for (const Segment &segment : segments) {
    const Summand &own = *segment.summand;
    const Array &array = *own.array;
    if (!own.gift || volume(array.rank, *own.gift) < own.points())
      with_type(array.element, [&]<class T>(T) {
        std::fill_n(reinterpret_cast<T *>(buffer + segment.offset), segment.points.size(),
                    neutral<T>(own.combiner));
      });
    if (own.gift)
      carry(Way::pack, array.element, array.rank, own.frame, segment.points, *own.gift, View(array),
            buffer + segment.offset);
  }
}

void Batch::unpack(std::byte *buffer) const {
  for (const auto &[summand, points, offset] : segments) {
    const Array &array = *summand->array;
    carry(Way::unpack, array.element, array.rank, summand->frame, points, array.window, View(array),
          buffer + offset);
  }
}

void Batch::fold(std::byte *result, const std::byte *earlier, const std::byte *later, int parts,
                 int part) const {
  for (const Segment &segment : segments)
    with_type(segment.summand->array->element, [&]<class T>(T) {
      T *to = reinterpret_cast<T *>(result + segment.offset);
      const T *a = reinterpret_cast<const T *>(earlier + segment.offset);
      const T *b = reinterpret_cast<const T *>(later + segment.offset);
      const Combiner combiner = segment.summand->combiner;
      const auto [begin, end] = portion(segment.points.size(), parts, part);
      if (combiner == Combiner::sum)
        for (Index i = begin; i < end; ++i)
          to[i] = plus(a[i], b[i]);
      else
        for (Index i = begin; i < end; ++i)
          to[i] = combined(combiner, a[i], b[i]);
    });
}

} // namespace fusion
