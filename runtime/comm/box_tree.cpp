#include "comm/box_tree.h"

#include "core/strided.h"

#include <numeric>

namespace fusion {

Box intersect(int dims, Box a, const Box &b) {
  for (int dim = 0; dim < dims; ++dim)
    a[dim] = intersect(a[dim], b[dim]);
  return a;
}

BoxTree::BoxTree(int dims, std::span<const Box *const> boxes) : dims(dims) {
  std::vector<int> numbers(boxes.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  if (!boxes.empty())
    grow(boxes, numbers);
}

void BoxTree::grow(std::span<const Box *const> boxes, std::span<int> numbers) {
  const std::size_t node = nodes.size();
  nodes.push_back({0, numbers[0], std::ssize(numbers), 0});
  for (const int number : numbers)
    nodes[node].points += volume(dims, *boxes[number]);
  int widest = 0;
  Index widest_spread = 0;
  for (int dim = 0; dim < dims; ++dim) {
    Interval hull = (*boxes[numbers[0]])[dim], core = hull;
    for (const int number : numbers) {
      const Interval side = (*boxes[number])[dim];
      hull = {std::min(hull.begin, side.begin), std::max(hull.end, side.end)};
      core = intersect(core, side);
    }
    hulls.push_back(hull);
    cores.push_back(core);
    if (core.begin - hull.begin > widest_spread) {
      widest = dim;
      widest_spread = core.begin - hull.begin;
    }
  }
  if (numbers.size() > 1) {
    // Cutting at a coordinate, not at a count, keeps both halves of a grid solid.
    const Index middle = hulls[node * dims + widest].begin + widest_spread / 2;
    const auto later = std::ranges::partition(
        numbers, [&](int number) { return (*boxes[number])[widest].begin <= middle; });
    const std::size_t earlier = numbers.size() - std::max<std::size_t>(later.size(), 1);
    grow(boxes, numbers.first(earlier));
    grow(boxes, numbers.subspan(earlier));
  }
  nodes[node].end = static_cast<int>(nodes.size());
}

template <class Take>
void BoxTree::search(const Box &box, Take take) const {
  for (int node = 0; node < std::ssize(nodes);) {
    Index met = 1, all = 1;
    for (int dim = 0; dim < dims; ++dim) {
      met *= intersect(hulls[node * dims + dim], box[dim]).size();
      all *= hulls[node * dims + dim].size();
    }
    node = met == 0 || take(node, met, all) ? nodes[node].end : node + 1;
  }
}

void BoxTree::for_each_met(const Box &box, const std::function<void(int)> &action) const {
  search(box, [&](int node, Index, Index) {
    if (nodes[node].boxes == 1)
      action(nodes[node].box);
    return false;
  });
}

Index BoxTree::count_met(const Box &box) const {
  if (nodes.empty())
    return 0;
  std::vector<Index> key;
  for (int dim = 0; dim < dims; ++dim) {
    const Interval hull = hulls[dim], met = intersect(hull, box[dim]);
    if (met.empty())
      return 0;
    if (cores[dim].size() < hull.size())
      key.insert(key.end(), {met.begin, met.end});
  }
  const auto [entry, is_new] = counts.try_emplace(std::move(key));
  Index &count = entry->second;
  if (!is_new)
    return count;
  search(box, [&](int node, Index, Index) {
    for (int dim = 0; dim < dims; ++dim)
      if (const Interval core = cores[node * dims + dim];
          box[dim].end <= core.begin || core.end <= box[dim].begin)
        return false;
    count += nodes[node].boxes;
    return true;
  });
  return count;
}

Index BoxTree::count_points(const Box &box) const {
  Index count = 0;
  search(box, [&](int node, Index met, Index all) {
    const bool solid = nodes[node].points == all;
    count += solid ? met : met == all ? nodes[node].points : 0;
    return solid || met == all;
  });
  return count;
}

} // namespace fusion
