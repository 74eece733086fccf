#include "support.h"

namespace fusion {
namespace {

using Parts = std::vector<int>;
using AllParts = std::vector<Parts>;

/// Plans one layout `d` of the axes x, y, z..., in that order.
Grid grid_for(const std::vector<Index> &sizes, int ranks, const SplitWishes &wishes = {},
              Index margin = 0) {
  std::vector<Axis> axes;
  Layout layout{"d", {}};
  for (const Index size : sizes) {
    layout.axes.push_back(static_cast<int>(axes.size()));
    axes.emplace_back(std::string(1, "xyzuv"[axes.size()]).c_str(), AxisKind::range, 0, 0, size,
                      here);
  }
  Workload workload{{{0, Element::real, {}}}, {}};
  for (const int axis : layout.axes)
    workload.shapes[0].dims.push_back({axis, Points::whole, margin, 0, false});
  return plan_splits(axes, {&layout, 1}, workload, wishes, ranks)[0];
}

Parts plan(const std::vector<Index> &sizes, int ranks, const SplitWishes &wishes = {},
           Index margin = 0) {
  return grid_for(sizes, ranks, wishes, margin).parts;
}

/// A torus of the axes s, chi and phi, with the modes of the two angles.
struct Torus {
  enum : std::uint8_t { s, chi, phi, kchi, kphi };

  explicit Torus(Index surfaces) {
    axes.emplace_back("s", AxisKind::cells, 0, 1, surfaces, here);
    axes.emplace_back("chi", AxisKind::periodic, 0, 1, 512, here);
    axes.emplace_back("phi", AxisKind::periodic, 0, 1, 256, here);
    axes.push_back({"kchi", AxisKind::half_modes, axes[chi], std::nullopt, here});
    axes.push_back({"kphi", AxisKind::modes, axes[phi], std::nullopt, here});
  }

  void transform(TransformKind kind, int from, int to) {
    workload.add({kind,
                  {{s, Points::whole, -1, true},
                   {chi, Points::whole, kchi, true},
                   {phi, Points::whole, kphi, true}},
                  Element::real,
                  Element::real,
                  kind == TransformKind::filter ? Element::real : Element::complex,
                  from,
                  to},
                 true);
  }

  static Shape field(int layout) {
    return {layout, Element::real, {whole(s), whole(chi), whole(phi)}};
  }

  AllParts plan(const std::vector<Layout> &layouts, int ranks,
                const SplitWishes &wishes = {}) const {
    AllParts all;
    for (const Grid &grid : plan_splits(axes, layouts, workload, wishes, ranks))
      all.push_back(grid.parts);
    return all;
  }

  std::vector<Axis> axes;
  Workload workload;
};

Parts filter_split(Index surfaces, int ranks, const SplitWishes &wishes = {}) {
  Torus torus(surfaces);
  torus.transform(TransformKind::filter, 0, 0);
  return torus.plan({{"planes", {Torus::phi, Torus::s}}}, ranks, wishes)[0];
}

TEST(Splits, KeepsTransformedAxesWholeWhileOthersBalance) {
  EXPECT_EQ(filter_split(64, 2), (Parts{1, 2}));
  EXPECT_EQ(filter_split(16, 7), (Parts{1, 7}));
}

TEST(Splits, TransposesRatherThanLeaveRanksIdle) {
  EXPECT_EQ(filter_split(1, 2), (Parts{2, 1}));
  EXPECT_EQ(filter_split(1, 4), (Parts{4, 1}));
  EXPECT_EQ(filter_split(16, 64), (Parts{4, 16}));
}

TEST(Splits, TheUserOverrulesTransforms) {
  EXPECT_EQ(filter_split(64, 2, {{}, "phi"}), (Parts{2, 1}));
  EXPECT_EQ(filter_split(64, 4, {{"phi:2,s:2"}, ""}), (Parts{2, 2}));
}

TEST(Splits, GivesASpectrumTheFewestTransposes) {
  Torus torus(1);
  torus.transform(TransformKind::forward, 0, 1);
  EXPECT_EQ(torus.plan({{"real", {Torus::phi}}, {"modes", {Torus::kphi, Torus::kchi}}}, 4),
            (AllParts{{4}, {1, 4}}));
}

TEST(Splits, MakesARedistributionVanish) {
  Torus torus(64);
  torus.workload = {{Torus::field(0), Torus::field(1)}, {}};
  const std::vector<Layout> layouts = {{"a", {Torus::phi, Torus::s}},
                                       {"b", {Torus::chi, Torus::s}}};
  EXPECT_EQ(torus.plan(layouts, 4), (AllParts{{4, 1}, {4, 1}}));
  torus.workload.moves.push_back({Torus::field(0), Torus::field(1), {}, false, true});
  EXPECT_EQ(torus.plan(layouts, 4, {{"a=s:4"}, ""}), (AllParts{{1, 4}, {1, 4}}));
  EXPECT_EQ(torus.plan(layouts, 4), (AllParts{{1, 4}, {1, 4}}));
}

TEST(Splits, NeverOnlyReplicatesTheLargeArrays) {
  Torus torus(2);
  torus.workload.shapes = {Torus::field(0), {0, Element::real, {whole(Torus::kphi)}}};
  EXPECT_EQ(torus.plan({{"d", {Torus::kphi, Torus::s}}}, 4)[0], (Parts{1, 4}));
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

TEST(Splits, MakesAMosaicOnlyWhereNoGridBalances) {
  EXPECT_EQ(grid_for({2, 4, 12}, 11).mosaic_parts(), 11);
  EXPECT_EQ(grid_for({2, 4, 12}, 12).mosaic_parts(), 1);
  EXPECT_EQ(grid_for({2, 4, 12, 1100}, 11).mosaic_parts(), 1);
  EXPECT_EQ(grid_for({2, 4, 12}, 11, {}, 1).mosaic_parts(), 1);
  EXPECT_EQ(plan({2, 4, 12}, 22, {{"x+z:11,y:2"}, ""}), (Parts{1, 2, 1}));
}

TEST(Splits, ExplainsWhatCannotBeDone) {
  const auto error = [](const std::string &split, const std::string &prefer = "") {
    return error_of([&] { plan({8, 8}, 4, {{split}, prefer}); });
  };
  EXPECT_EQ(error("d=x:3"), "2 error: --split: d=x:3 needs 3 ranks, but this run has 4");
  EXPECT_HAS(error("home=x:4"), "unknown decomposition 'home'; choose from d");
  EXPECT_HAS(error("d=q:4"), "'d' splits no axis named 'q'; choose from x, y");
  EXPECT_HAS(error("d=x:2,x:2"), "named twice");
  EXPECT_HAS(error("d=x+x:4"), "named twice");
  EXPECT_HAS(error_of([] { plan({2, 2}, 5, {{"x+y:5"}, ""}); }), "at most 4 parts");
  for (const Text grid : {"d=x", "d=x:0", "d=x:-4", "d=x:4.0", "d=x:4,", "d=x:99999999999"})
    EXPECT_HAS(error(grid), "expected AXIS:N");
  EXPECT_HAS(error("d=x:4", "w"), "--prefer: unknown axis 'w'");
}

} // namespace
} // namespace fusion
