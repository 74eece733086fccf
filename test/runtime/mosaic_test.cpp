#include "comm/box_tree.h"
#include "core/mosaic.h"
#include "support.h"

#include <numeric>

namespace fusion {
namespace {

Mosaic mosaic_of(const std::vector<Index> &sizes, int parts, AxisKind kind = AxisKind::range) {
  std::vector<Axis> axes;
  axes.reserve(sizes.size());
  for (const Index size : sizes)
    axes.emplace_back("x", kind, 0, 1, size, here);
  std::vector<int> all(sizes.size());
  std::iota(all.begin(), all.end(), 0);
  return {axes, all, parts, Mosaic::no_stencil};
}

Index largest_of(const Mosaic &mosaic) {
  Index largest = 0;
  for (const Box &box : mosaic.boxes)
    largest = std::max(largest, volume(static_cast<int>(mosaic.axes.size()), box));
  return largest;
}

TEST(Mosaic, BalancesAsAFlattenedIndexWould) {
  EXPECT_EQ(largest_of(mosaic_of({2, 4, 12}, 5)), 20);
  EXPECT_EQ(largest_of(mosaic_of({2, 4, 12}, 11)), 9);
  EXPECT_EQ(largest_of(mosaic_of({3, 5, 7}, 6)), 18);
  EXPECT_EQ(largest_of(mosaic_of({2, 8, 62}, 125)), 8);
}

TEST(Mosaic, EachLayerHoldsEveryPointOnceAndBlocksAreApart) {
  for (int parts = 1; parts <= 30; ++parts) {
    const Mosaic mosaic = mosaic_of({2, 3, 5}, parts, AxisKind::cells);
    ASSERT_EQ(mosaic.parts(), parts);
    for (unsigned mask = 0; mask < 8; ++mask) {
      const auto projected = [&](Box box) {
        for (int dim = 0; dim < 3; ++dim)
          box[dim] = mask >> dim & 1 ? box[dim] : Interval{0, 1};
        return box;
      };
      for (int part = 0; part < parts; ++part) {
        const Box block = projected(mosaic.block_of(part, mask));
        Index points = 0;
        for (int other = 0; other < parts; ++other) {
          const Box box = projected(mosaic.boxes[other]);
          const Index shared = volume(3, intersect(3, block, box));
          EXPECT_GT(volume(3, box), 0);
          EXPECT_EQ(shared,
                    mosaic.lies_in(other, mosaic.block_of(part, mask)) ? volume(3, box) : 0);
          points += mosaic.is_in_layer(other, part, mask) ? volume(3, box) : 0;
        }
        EXPECT_EQ(points, volume(3, projected({{{0, 3}, {0, 4}, {0, 6}}})));
      }
    }
  }
}

} // namespace
} // namespace fusion
