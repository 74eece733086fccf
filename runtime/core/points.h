// Going through a box point by point.
#pragma once

#include "core/strided.h"

namespace fusion {

/// The points of a box that have some numbers in the order of an array, until `visit` gives false.
/// Says whether it came to the end.
template <class Visit>
bool all_points(int rank, const Box &box, Interval numbers, Index *point, const Visit &visit) {
  if (numbers.empty())
    return true;
  Index rest = numbers.begin;
  for (int dim = rank - 1; dim >= 0; rest /= box[dim--].size())
    point[dim] = box[dim].begin + rest % box[dim].size();
  for (Index number = numbers.begin; number < numbers.end; ++number) {
    if (!visit())
      return false;
    for (int dim = rank - 1; dim >= 0 && ++point[dim] == box[dim].end; --dim)
      point[dim] = box[dim].begin;
  }
  return true;
}

/// Sets `point` to each point of a box in turn, and calls `visit`.
template <class Visit>
void for_each_point(int rank, const Box &box, Index *point, const Visit &visit) {
  all_points(rank, box, {0, volume(rank, box)}, point, [&] { return visit(), true; });
}

/// The calling thread's part of so many things.
inline Interval thread_share(Index count) {
  const Index thread = omp_get_thread_num(), threads = omp_get_num_threads();
  return {count * thread / threads, count * (thread + 1) / threads};
}

inline bool contains(int rank, const Box &box, const Index *point) {
  for (int dim = 0; dim < rank; ++dim)
    if (point[dim] < box[dim].begin || point[dim] >= box[dim].end)
      return false;
  return true;
}

} // namespace fusion
