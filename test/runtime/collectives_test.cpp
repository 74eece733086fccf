#include "support.h"

namespace fusion {
namespace {

/// A labelled array `u[x, s, y]`, where x has so few points that some boxes are empty.
struct Split : TestRun {
  explicit Split(const Options &options, std::shared_ptr<Communicator> ranks = world())
      : TestRun(options, std::move(ranks)) {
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
  for (const auto &ranks : all_networks())
    for (const Options &options : all_splits()) {
      Split test(options, ranks);
      Array &plane = test.make({whole(2, 1), whole(1)}), &scalar = test.make({});
      test.context.slice(plane, *test.u, {0}, {2}, here);
      expect_all(plane, plane.window, [](const Point &p) { return label({2, p[1], p[0]}); });
      test.context.slice(scalar, *test.u, {2, 0, 1}, {68, 1, 1}, here);
      EXPECT_EQ(at<double>(scalar, {}), label({1, 1, 68}));
    }
}

TEST(Collectives, GatherMakesAxesWhole) {
  constexpr Dim all_x = {0, Points::whole, 0, 0, true}, all_y = {2, Points::whole, 0, 0, true};
  for (const auto &ranks : all_networks())
    for (const Options &options : all_splits()) {
      Split test(options, ranks);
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
