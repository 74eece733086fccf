#include "support.h"

#include <cmath>

namespace fusion {
namespace {

/// A labelled array `u[x, s, y]`, where x has so few points that some boxes are empty.
struct Split : TestRun {
  explicit Split(const Options &options) : TestRun(options) {
    context.define_axis("x", AxisKind::cells, 0, 1, 3, here);
    context.define_axis("s", AxisKind::range, 2, here);
    context.define_axis("y", AxisKind::periodic, 0, 1, 70, here);
    context.declare_layout("d", {0, 2});
    u = &make({whole(0, 1), whole(1), whole(2, 2)});
    for (const Point &point : points_of(3, u->window))
      at<double>(*u, point) = label(point);
  }

  Array &make(Items<Dim> dims, Element element = Element::real) {
    Array &array = context.declare_array("a", element, 0, dims, forever);
    context.allocate();
    return array;
  }

  Array *u;
};

template <class Formula>
void expect_all(const Array &array, const Box &box, Formula formula) {
  for (const Point &point : points_of(array.rank, box))
    ASSERT_EQ(at<double>(array, point), formula(point)) << testing::PrintToString(point);
}

TEST(Collectives, SliceReachesEveryRank) {
  for (const Options &options : all_splits()) {
    Split test(options);
    Array &plane = test.make({whole(2, 1), whole(1)}), &scalar = test.make({});
    test.context.slice(plane, *test.u, {0}, {2}, here);
    expect_all(plane, plane.window, [](const Point &p) { return label({2, p[1], p[0]}); });
    test.context.slice(scalar, *test.u, {2, 0, 1}, {68, 1, 1}, here);
    EXPECT_EQ(at<double>(scalar, {}), label({1, 1, 68}));
  }
}

TEST(Collectives, GatherMakesAxesWhole) {
  constexpr Dim all_x = {0, Points::whole, 0, 0, true}, all_y = {2, Points::whole, 0, 0, true};
  for (const Options &options : all_splits()) {
    Split test(options);
    for (Array *target :
         {&test.make({all_x, whole(1), whole(2, 1)}), &test.make({all_x, whole(1), all_y})}) {
      test.context.gather(*target, *test.u, here);
      EXPECT_EQ(target->owned[0], (Interval{0, 3}));
      expect_all(*target, target->window, label);
    }
  }
}

TEST(Collectives, ScanRunsAcrossRanks) {
  for (const Options &options : all_splits())
    for (const int axis : {0, 1, 2}) {
      Split test(options);
      test.context.scan(*test.u, axis, here);
      expect_all(*test.u, test.u->owned, [&](Point point) {
        double sum = 0;
        for (; point[axis] >= 0; --point[axis])
          sum += label(point);
        return sum;
      });
    }
}

TEST(Collectives, CombineJoinsOnlyTheNamedAxes) {
  for (const Options &options : all_splits()) {
    Split test(options);
    Array &sums = test.make({whole(2, 1)}), &count = test.make({}, Element::integer);
    test.context.clear(sums, Combiner::sum);
    for (const Point &point : points_of(3, test.u->owned))
      at<double>(sums, {point[2]}) += static_cast<double>(point[2]);
    test.context.combine(sums, Combiner::sum, 0, {0, 1}, here);
    expect_all(sums, sums.owned, [](const Point &p) { return 6.0 * static_cast<double>(p[0]); });

    test.context.clear(count, Combiner::sum);
    for (int thread = 0; thread < test.run.threads; ++thread)
      count.data<Index>()[thread * partial_stride] += test.context.slots(0, 2).size();
    test.context.combine(count, Combiner::sum, 0, {2}, here);
    EXPECT_EQ(at<Index>(count, {}), 70 * test.run.threads);
  }
}

TEST(Collectives, ExtremesKeepANaN) {
  Split test({});
  Array &scalar = test.make({});
  const int rank = test.run.ranks().rank(), ranks = test.run.ranks().size();
  const auto extreme = [&](Combiner combiner, double own) {
    test.context.clear(scalar, combiner);
    at<double>(scalar, {}) = own;
    test.context.combine(scalar, combiner, 0, {0, 2}, here);
    return at<double>(scalar, {});
  };
  EXPECT_EQ(extreme(Combiner::max, rank - 10), ranks - 11);
  EXPECT_EQ(extreme(Combiner::min, 10 - rank), 11 - ranks);
  for (const Combiner combiner : {Combiner::max, Combiner::min})
    for (int bad = 0; bad < ranks; ++bad)
      EXPECT_TRUE(std::isnan(extreme(combiner, rank == bad ? std::nan("") : rank)));
}

TEST(Collectives, AnErrorOnOneRankReachesAll) {
  const auto ranks = world();
  const auto last_fails = [&] {
    if (ranks->rank() == ranks->size() - 1)
      throw usage_error("only here");
  };
  EXPECT_EQ(error_of([&] { ranks->together(last_fails); }), "2 error: only here");
}

} // namespace
} // namespace fusion
