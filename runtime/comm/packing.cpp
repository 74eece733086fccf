#include "comm/packing.h"

#include "comm/box_tree.h"

namespace fusion {
namespace {

/// `start` is where the box's first point would be packed.
void carry_alone(Way way, Element element, int dims, const Box &box, Interval points,
                 const Box &within, const View &view, std::byte *start) {
  const View packed(start, element, dims, box);
  for_each_piece(dims, box, points, [&](const Box &piece, Index) {
    if (way == Way::pack)
      copy(element, dims, intersect(dims, piece, within), packed, view);
    else
      copy(element, dims, intersect(dims, piece, within), view, packed);
  });
}

} // namespace

void carry(Way way, Element element, int dims, const Box &box, Interval points, const View &view,
           std::byte *packed) {
  carry(way, element, dims, box, points, box, view, packed);
}

void carry(Way way, Element element, int dims, const Box &box, Interval points, const Box &within,
           const View &view, std::byte *packed) {
  const Index size = bytes_of(element);
  share_work(points.size() * size, [&](int part, int parts) {
    const Interval own = portion(points.size(), parts, part);
    carry_alone(way, element, dims, box, {points.begin + own.begin, points.begin + own.end}, within,
                view, packed - points.begin * size);
  });
}

void carry(Way way, Element element, int dims, std::span<const PackedBox> loads, const View &view,
           std::byte *buffer) {
  if (loads.empty())
    return;
  const Index size = bytes_of(element), start = loads[0].offset;
  const Index bytes = loads.back().offset + loads.back().bytes - start;
  share_work(bytes, [&](int part, int parts) {
    const Interval own = portion(bytes / size, parts, part);
    for (const PackedBox &load : loads) {
      const Index first = (load.offset - start) / size;
      const Interval points =
          intersect({own.begin - first, own.end - first}, {0, load.bytes / size});
      if (!points.empty())
        carry_alone(way, element, dims, load.box, points, load.box, view, buffer + load.offset);
    }
  });
}

} // namespace fusion
