#include "support.h"

namespace fusion {
namespace {

using Parts = std::vector<int>;

/// Plans one layout `d` of the axes x, y, z..., in that order.
Parts plan(const std::vector<Index> &sizes, int ranks, const SplitWishes &wishes = {},
           Index margin = 0) {
  std::vector<Axis> axes;
  Layout layout{"d", {}};
  for (const Index size : sizes) {
    layout.axes.push_back(static_cast<int>(axes.size()));
    axes.emplace_back(std::string(1, "xyzuv"[axes.size()]).c_str(), AxisKind::range, 0, 0, size,
                      here);
  }
  return plan_splits(axes, std::vector<Index>(axes.size(), margin), {&layout, 1}, wishes, ranks)[0];
}

TEST(Splits, PrefersTheFirstAxis) { EXPECT_EQ(plan({256, 256, 256}, 4, {}, 2), (Parts{4, 1, 1})); }

TEST(Splits, MovesOnWhenAnAxisIsUsedUp) {
  EXPECT_EQ(plan({2, 8, 64}, 32), (Parts{2, 8, 2}));
  EXPECT_EQ(plan({2, 63}, 7), (Parts{1, 7}));
}

TEST(Splits, AvoidsBoxesThatAreMostlyMargin) {
  EXPECT_EQ(plan({64, 64}, 64, {}, 2), (Parts{16, 4}));
}

TEST(Splits, AllowsMoreRanksThanPoints) { EXPECT_EQ(plan({2, 2}, 13), (Parts{13, 1})); }

TEST(Splits, PlansForAWholeMachine) {
  EXPECT_EQ(plan({2, 32, 512, 2048, 128}, 65536), (Parts{2, 32, 512, 2, 1}));
}

TEST(Splits, FollowsTheUser) {
  EXPECT_EQ(plan({64, 64, 2}, 8, {{}, "z, y"}, 2), (Parts{1, 4, 2}));
  EXPECT_EQ(plan({64, 64, 64}, 6, {{"d=z:3,x:2"}, ""}), (Parts{2, 1, 3}));
  EXPECT_EQ(plan({64, 64}, 6, {{"y:6"}, ""}), (Parts{1, 6}));
}

TEST(Splits, ExplainsWhatCannotBeDone) {
  const auto error = [](const std::string &split, const std::string &prefer = "") {
    return error_of([&] { plan({8, 8}, 4, {{split}, prefer}); });
  };
  EXPECT_EQ(error("d=x:3"), "2 error: --split: d=x:3 needs 3 ranks, but this run has 4");
  EXPECT_HAS(error("home=x:4"), "unknown decomposition 'home'; choose from d");
  EXPECT_HAS(error("d=q:4"), "'d' splits no axis named 'q'; choose from x, y");
  EXPECT_HAS(error("d=x:2,x:2"), "named twice");
  for (const Text grid : {"d=x", "d=x:0", "d=x:-4", "d=x:4.0", "d=x:4,", "d=x:99999999999"})
    EXPECT_HAS(error(grid), "expected AXIS:N");
  EXPECT_HAS(error("d=x:4", "w"), "--prefer: unknown axis 'w'");
}

} // namespace
} // namespace fusion
