#include "spectral/frame.h"

#include <numeric>
#include <ranges>

namespace fusion::spectral {
namespace {

constexpr Index cache_line = 64;

Index round_up(Index value, Index step) { return (value + step - 1) / step * step; }

} // namespace

DimOrder order_ending(int rank, Items<int> last) {
  DimOrder order(rank);
  std::iota(order.begin(), order.end(), 0);
  for (const int dim : last) {
    std::erase(order, dim);
    order.push_back(dim);
  }
  return order;
}

Index pitch_of(Index length, Element element) {
  constexpr Index shortest_padded = 8 * cache_line, critical = 1024;
  const Index bytes = length * bytes_of(element);
  if (bytes < shortest_padded)
    return round_up(bytes, sizeof(Complex));
  const Index pitch = round_up(bytes, cache_line);
  return pitch % critical == 0 ? pitch + cache_line : pitch;
}

Index Arena::take(Index size) {
  // The gaps let a kernel's vector load hang over an end.
  const Index start = std::max(used, 2 * cache_line);
  used = start + round_up(size, cache_line) + 2 * cache_line;
  return start;
}

Frame::Frame(Arena &arena, Element element, const DimOrder &order, const Box &largest, int copies)
    : element(element), copies(copies) {
  strides[order.back()] = bytes_of(element);
  size = pitch_of(largest[order.back()].size(), element);
  for (auto dim = order.rbegin() + 1; dim != order.rend(); ++dim) {
    strides[*dim] = size;
    size *= largest[*dim].size();
  }
  size = round_up(size, 2 * cache_line);
  offset = arena.take(size * copies);
}

View Frame::view(std::byte *memory, int copy, const Box &box) const {
  View view(memory + offset + copy % copies * size, element, 0, box);
  for (int dim = 0; dim < max_rank; ++dim) {
    view.strides[dim] = strides[dim];
    view.origin -= box[dim].begin * strides[dim];
  }
  return view;
}

Sizes fit(int rank, const Box &box, Sizes least, const DimOrder &order, Index points) {
  Index total = 1;
  for (int dim = 0; dim < rank; ++dim) {
    least[dim] = std::max<Index>(least[dim], 1);
    total *= std::clamp<Index>(box[dim].size(), 1, least[dim]);
  }
  for (const int dim : std::views::reverse(order)) {
    Index &size = least[dim];
    if (size >= box[dim].size())
      continue;
    const Index others = total / size;
    size *= std::max<Index>(points / total, 1);
    total = others * std::min(size, box[dim].size());
  }
  return least;
}

Cells::Cells(int rank, const Box &box, const Sizes &sizes) : rank(rank), box(box), sizes(sizes) {
  for (int dim = 0; dim < rank; ++dim) {
    counts[dim] =
        sizes[dim] == sweep::unbounded ? 1 : (box[dim].size() + sizes[dim] - 1) / sizes[dim];
    total *= counts[dim];
  }
}

Box Cells::operator[](Index number) const {
  Box cell = box;
  for (int dim = rank - 1; dim >= 0; --dim) {
    if (counts[dim] <= 1)
      continue;
    cell[dim].begin += number % counts[dim] * sizes[dim];
    cell[dim].end = std::min(cell[dim].end, cell[dim].begin + sizes[dim]);
    number /= counts[dim];
  }
  return cell;
}

} // namespace fusion::spectral
