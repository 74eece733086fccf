// Loops over a box of several arrays at once, whatever their number of dimensions.
#pragma once

#include "core/elements.h"
#include "fusion/array.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <omp.h>
#include <vector>

namespace fusion {

Index volume(int rank, const Box &box);
/// A box with its interval along one dimension replaced.
Box with(Box box, int dim, Interval interval);
/// Disjoint boxes, some perhaps empty, that make up `outer` less `inner`, which lies within it.
std::vector<Box> difference(int rank, Box outer, const Box &inner);
/// The dimension of an array that lies along an axis, or -1.
int dim_along(const Array &array, int axis);

/// Has an array hold a box, packed without gaps, at `data`.
void lay_packed(Array &array, std::byte *data, const Box &box);

/// Memory that is addressed by global indices. Strides are in bytes, and zero to broadcast.
struct View {
  std::byte *origin;
  Index strides[max_rank];

  explicit View(const Array &array);
  /// An array, addressed by the dimensions of another. Axes that the other lacks are at index 0.
  View(const Array &array, const Array &like);
  /// A box that is packed without gaps.
  View(std::byte *data, Element element, int rank, const Box &box);

  std::byte *at(int rank, const Box &box) const;
  /// What this view has at index `i + distance`, the result has at `i`.
  View shifted(int dim, Index distance) const;
};

/// The elements of one view along a row.
struct Row {
  std::byte *start;
  Index stride;

  template <class T>
  T &at(Index i) const {
    return *reinterpret_cast<T *>(start + i * stride);
  }
};

enum class Order : std::uint8_t { any, rising };

namespace detail {

/// A box without its dimensions of one point.
template <std::size_t N>
struct Walk {
  int outer = 0;
  Index sizes[max_rank];
  Index strides[max_rank][N];
  Index length = 1;
  std::array<Row, N> first;

  Walk(int rank, const Box &box, const std::array<const View *, N> &views) {
    for (std::size_t v = 0; v < N; ++v)
      first[v] = {views[v]->at(rank, box), 0};
    for (int dim = 0; dim < rank; ++dim) {
      if (box[dim].size() == 1)
        continue;
      if (length > 1) {
        for (std::size_t v = 0; v < N; ++v)
          strides[outer][v] = first[v].stride;
        sizes[outer++] = length;
      }
      length = box[dim].size();
      for (std::size_t v = 0; v < N; ++v)
        first[v].stride = views[v]->strides[dim];
    }
  }

  template <class Action>
  void run(Interval numbers, const Action &action) const {
    Index point[max_rank];
    std::array<Row, N> rows = first;
    const auto move = [&](int dim, Index distance) {
      for (std::size_t v = 0; v < N; ++v)
        rows[v].start += distance * strides[dim][v];
    };
    Index rest = numbers.begin;
    for (int dim = outer - 1; dim >= 0; rest /= sizes[dim--])
      move(dim, point[dim] = rest % sizes[dim]);
    for (Index number = numbers.begin; number < numbers.end; ++number) {
      action(length, rows);
      for (int dim = outer - 1; dim >= 0; --dim) {
        move(dim, 1);
        if (++point[dim] < sizes[dim])
          break;
        move(dim, -sizes[dim]);
        point[dim] = 0;
      }
    }
  }
};

} // namespace detail

/// Calls `action(length, rows)` along the last dimension of a box that has more than one point.
/// Threads share a large box, unless the order matters.
template <std::size_t N, class Action>
void for_each_row(int rank, const Box &box, const std::array<const View *, N> &views, Order order,
                  const Action &action) {
  const Index points = volume(rank, box);
  if (points == 0)
    return;
  const detail::Walk<N> walk(rank, box, views);
  const Index rows = points / walk.length;
  // A point that has a cache line to itself costs as much as eight in a run.
  const bool scattered = std::ranges::any_of(walk.first, [](Row row) { return row.stride > 16; });
  const Index fewest_threaded_points = scattered ? 1 << 15 : 1 << 18;
  if (order == Order::rising || points < fewest_threaded_points || rows == 1)
    return walk.run({0, rows}, action);
#pragma omp parallel
  {
    const Index thread = omp_get_thread_num(), threads = omp_get_num_threads();
    walk.run({rows * thread / threads, rows * (thread + 1) / threads}, action);
  }
}

/// Copies a box, of which the two views have no point in common.
void copy(Element element, int rank, const Box &box, const View &target, const View &source);
/// The same, between elements that may differ in precision.
void convert(Element to, Element from, int rank, const Box &box, const View &target,
             const View &source);

} // namespace fusion
