// Finds the boxes that meet a box, among many disjoint ones.
#pragma once

#include "fusion/types.h"

#include <functional>
#include <map>
#include <span>
#include <vector>

namespace fusion {

Box intersect(int dims, Box a, const Box &b);

/// Its counts take whole branches at once, so they are quick on a grid even if all boxes are met.
class BoxTree {
public:
  /// The boxes are disjoint and not empty.
  BoxTree(int dims, std::span<const Box *const> boxes);

  /// Calls `action` with the number of each box that meets `box`.
  void for_each_met(const Box &box, const std::function<void(int)> &action) const;
  Index count_met(const Box &box) const;
  /// How many points of `box` the boxes hold.
  Index count_points(const Box &box) const;

private:
  /// Its first child comes next, and `end` is the node after its last descendant.
  struct Node {
    int end, box;
    Index boxes, points;
  };

  void grow(std::span<const Box *const> boxes, std::span<int> numbers);
  /// Visits the nodes whose hulls meet `box`, but not those below one that `take` accepts.
  template <class Take>
  void search(const Box &box, Take take) const;

  int dims;
  std::vector<Node> nodes;
  /// For each node and dimension: from the first beginning of its boxes to their last end, and from
  /// the last beginning to the first end.
  std::vector<Interval> hulls, cores;
  /// What `count_met` has found, by a box's sides along the dimensions in which the boxes differ.
  mutable std::map<std::vector<Index>, Index> counts;
};

} // namespace fusion
