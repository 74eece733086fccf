#include "support.h"

namespace fusion {
namespace {

/// Layouts 0 and 2 split x, which has so few points that some shares are empty. Layout 1 splits y.
struct Layouts : TestRun {
  explicit Layouts(Index ny = 40, const std::shared_ptr<Communicator> &ranks = world())
      : TestRun(fixed(ranks->size()), ranks) {
    context.define_axis("x", AxisKind::cells, 0, 1, 4, here);
    context.define_axis("y", AxisKind::periodic, 0, 1, ny, here);
    context.declare_layout("a", {0});
    context.declare_layout("b", {1});
    context.declare_layout("c", {0});
  }

  static Options fixed(int ranks) {
    Options options;
    for (const char *grid : {"a=x", "b=y", "c=x"})
      options.wishes.splits.push_back(fmt::format("{}:{}", grid, ranks));
    return options;
  }

  Array &declare(int layout, Lifetime lifetime = forever) {
    return context.declare_array("u", Element::real, layout, {whole(0, 2), whole(1, 1)}, lifetime);
  }
};

TEST(Redistribution, FillsItsReachAndSendsWhatItForesaw) {
  for (const Reach reach : {Reach::owned, Reach::window})
    for (const auto &[to, from] : {std::pair(1, 0), {0, 1}, {replicated, 0}, {1, replicated}}) {
      Layouts test;
      Array &source = test.declare(from), &target = test.declare(to);
      Redistribution &move =
          declare_redistribution(test.context, target, source, reach, true, here);
      test.context.allocate();
      // The source is good at its slots, and in its margins only past the ends.
      const Index slots[] = {5, 40};
      for (const Point &point : points_of(2, source.window)) {
        bool good = true;
        for (const int dim : {0, 1}) {
          const Index slot = std::clamp<Index>(point[dim], 0, slots[dim] - 1);
          good &= source.slots[dim].begin <= slot && slot < source.slots[dim].end;
        }
        at<double>(source, point) = good ? label(point) : -1;
      }
      Communicator &ranks = test.run.ranks();
      const Index before = ranks.traffic().bytes;
      move.run();
      for (const Point &point : points_of(2, reach == Reach::owned ? target.owned : target.window))
        ASSERT_EQ(at<double>(target, point), label(point));
      EXPECT_EQ(ranks.combine(ranks.traffic().bytes - before, Combiner::sum),
                test.run.redistributions[0].traffic(test.run.domain).bytes);
    }
}

TEST(Redistribution, EqualLayoutsShareMemoryThroughSwaps) {
  Layouts test;
  Array &u = test.declare(0), &next = test.declare(0), &copy = test.declare(2, {3, 4});
  Array &other = test.declare(1);
  Redistribution &move = declare_redistribution(test.context, copy, u, Reach::owned, true, here);
  declare_redistribution(test.context, other, copy, Reach::owned, true, here);
  test.context.allocate();
  const void *first = u.origin, *second = next.origin;
  EXPECT_EQ(copy.origin, first);
  EXPECT_EQ(test.run.arrays.are_twins(other, u), test.run.ranks().size() == 1);

  test.context.swap(u, next);
  EXPECT_EQ(u.origin, second);
  EXPECT_EQ(copy.origin, second);
  EXPECT_EQ(next.origin, first);
  test.context.swap(next, u);
  EXPECT_EQ(copy.origin, first);
  const Index before = test.run.ranks().traffic().bytes;
  move.run();
  EXPECT_EQ(test.run.ranks().traffic().bytes, before);
}

TEST(Redistribution, SharedMemoryLastsForBothLifetimes) {
  Layouts test;
  Array &source = test.declare(0, {0, 1}), &target = test.declare(2, {1, 4});
  Array &early = test.declare(0, {0, 0}), &late = test.declare(0, {3, 5});
  declare_redistribution(test.context, target, source, Reach::owned, false, here);
  test.context.allocate();
  EXPECT_EQ(target.origin, source.origin);
  EXPECT_NE(early.origin, source.origin);
  EXPECT_NE(late.origin, source.origin);
}

TEST(Constants, ALargeOneIsStoredOnceANode) {
  constexpr Index n = 1 << 18;
  const auto ranks = world(512, 4);
  Layouts test(n, ranks);
  Array &table = test.context.declare_array("t", Element::real, 0, {whole(1)}, constant);
  Array &split = test.context.declare_array("s", Element::real, 1, {whole(1)}, constant);
  test.context.allocate();
  const int leader = ranks->node(), node_size = std::min(4, ranks->size() - leader);
  EXPECT_LT(test.run.memory.reserved_bytes(), 8 * (n / node_size + n / ranks->size()) + 100000);

  table.data<double>()[n - 1 - ranks->rank()] = 1;
  at<double>(split, {split.owned[0].begin}) = ranks->rank();
  ranks->barrier();
  for (int rank = 0; rank < ranks->size(); ++rank)
    EXPECT_EQ(table.data<double>()[n - 1 - rank], rank / 4 == ranks->rank() / 4);
  EXPECT_EQ(at<double>(split, {split.owned[0].begin}), ranks->rank());
}

} // namespace
} // namespace fusion
