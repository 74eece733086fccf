// How a transform lays boxes out in its own memory, and cuts them up.
#pragma once

#include "core/strided.h"
#include "sweep/region.h"

#include <span>

namespace fusion::spectral {

using sweep::Sizes;

/// Dimensions, the fastest last.
using DimOrder = std::vector<int>;

/// All dimensions in their own order, but with `last` moved to the end, one by one.
DimOrder order_ending(int rank, Items<int> last);

/// The bytes from one row to the next. Long rows are aligned, and spread over the cache's sets.
Index pitch_of(Index length, Element element);

/// Deals out offsets into memory that does not exist yet.
class Arena {
public:
  Index take(Index size);
  Index bytes() const { return used; }

private:
  Index used = 0;
};

/// Room for some copies of any box that is no larger than a given one.
class Frame {
public:
  Frame() = default;
  /// Dimensions that `order` lacks are broadcast.
  Frame(Arena &arena, Element element, const DimOrder &order, const Box &largest, int copies);

  /// `memory` is the arena's. The number of a copy wraps round.
  View view(std::byte *memory, int copy, const Box &box) const;
  Index bytes() const { return size; }

private:
  Element element = Element::complex;
  Sizes strides{};
  Index offset = 0, size = 0;
  int copies = 1;
};

/// The sizes of a part of `box`: `least` where it has as much, and then grown along each dimension
/// of `order`, from the last, to about so many points.
Sizes fit(int rank, const Box &box, Sizes least, const DimOrder &order, Index points);

/// A box, cut into cells that can be shared out by number. A size of `sweep::unbounded` leaves its
/// dimension whole, even if it is empty.
class Cells {
public:
  Cells(int rank, const Box &box, const Sizes &sizes);

  Index count() const { return total; }
  /// The first is the largest.
  Box operator[](Index number) const;

private:
  int rank;
  Box box;
  Sizes sizes, counts{};
  Index total = 1;
};

/// Calls `visit(places)` at each point of `box` along the dimensions of `order`, with its address
/// in each view. Other dimensions are at index 0.
template <std::size_t N, class Visit>
void for_each_point(std::span<const int> order, const Box &box,
                    const std::array<const View *, N> &views, const Visit &visit) {
  std::array<std::byte *, N> places;
  for (std::size_t v = 0; v < N; ++v)
    places[v] = views[v]->origin;
  const auto move = [&](int dim, Index distance) {
    for (std::size_t v = 0; v < N; ++v)
      places[v] += distance * views[v]->strides[dim];
  };
  Sizes left;
  for (const int dim : order) {
    left[dim] = box[dim].size();
    if (left[dim] == 0)
      return;
    move(dim, box[dim].begin);
  }
  if (order.empty())
    return visit(places);
  const Index length = box[order.back()].size();
  std::array<Index, N> steps;
  for (std::size_t v = 0; v < N; ++v)
    steps[v] = views[v]->strides[order.back()];
  for (bool more = true; more;) {
    for (Index i = 0; i < length; ++i)
      [&]<std::size_t... V>(std::index_sequence<V...>) {
        visit(std::array{(places[V] + i * steps[V])...});
      }(std::make_index_sequence<N>());
    more = false;
    for (auto dim = order.rbegin() + 1; dim != order.rend() && !more; ++dim) {
      more = --left[*dim] > 0;
      if (!more)
        left[*dim] = box[*dim].size();
      move(*dim, more ? 1 : 1 - left[*dim]);
    }
  }
}

} // namespace fusion::spectral
