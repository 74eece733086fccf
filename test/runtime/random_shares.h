// Random cases for the tests of redistributions.
#pragma once

#include "comm/redistribution.h"
#include "support.h"

#include <random>

namespace fusion {

inline bool holds(const std::vector<Box> &boxes, const Point &point) {
  return std::ranges::any_of(boxes, [&](const Box &box) {
    for (int dim = 0; dim < std::ssize(point); ++dim)
      if (point[dim] < box[dim].begin || point[dim] >= box[dim].end)
        return false;
    return true;
  });
}

/// Boxes within `space`, some empty. A source has any number of holders, and ranks' targets
/// overlap.
class RandomShares {
public:
  RandomShares(int seed, int ranks) : sources(ranks), targets(ranks), random(seed) {
    dims = between(0, 4);
    for (int dim = 0; dim < dims; ++dim) {
      const Index begin = between(-3, 3);
      space[dim] = {begin, begin + between(1, dims < 3 ? 24 : 6)};
    }
    // Half the cases have at most one box a rank on each side, as layouts do.
    const bool one_each = between(0, 1) == 1;
    for (const Box &box : tiling(between(1, 2 * ranks)))
      for (int copies = between(0, 3); copies > 0; --copies)
        if (std::vector<Box> &held = sources[between(0, ranks - 1)];
            held.empty() || (!one_each && !std::ranges::equal(held.back().dims, box.dims)))
          held.push_back(box);
    for (std::vector<Box> &wanted : targets) {
      wanted = tiling(between(1, 5));
      wanted.resize(between(0, one_each ? 1 : static_cast<int>(wanted.size())));
    }
  }

  bool has_source(const Point &point) const {
    return std::ranges::any_of(sources, [&](const auto &boxes) { return holds(boxes, point); });
  }

  int dims;
  Box space{};
  Shares sources, targets;

private:
  int between(int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  }

  std::vector<Box> tiling(int count) {
    std::vector<Box> boxes = {space};
    for (int made = 1; made < count && dims > 0; ++made) {
      const int dim = between(0, dims - 1), chosen = between(0, made - 1);
      const Interval side = boxes[chosen][dim];
      const Index cut = side.begin + between(0, static_cast<int>(side.size()));
      boxes.push_back(with(boxes[chosen], dim, {cut, side.end}));
      boxes[chosen][dim].end = cut;
    }
    return boxes;
  }

  std::mt19937 random;
};

} // namespace fusion
