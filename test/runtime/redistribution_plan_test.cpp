#include "comm/packing.h"
#include "comm/timetable.h"
#include "random_shares.h"

namespace fusion {
namespace {

std::vector<Point> points_in(int dims, const std::vector<Box> &boxes) {
  std::vector<Point> points;
  for (const Box &box : boxes)
    for (Point &point : points_of(dims, box))
      points.push_back(std::move(point));
  return points;
}

std::vector<Point> traded(int dims, const std::vector<Trade> &trades, int rank) {
  const auto found = std::ranges::find(trades, rank, &Trade::rank);
  return found == trades.end() ? std::vector<Point>() : points_in(dims, found->boxes);
}

/// One box a rank, the last dimension fastest. `copies` ranks in a row hold each.
Shares grid_of(const std::vector<Index> &sizes, const std::vector<int> &parts, int copies = 1) {
  Shares shares = {{Box{}}};
  for (int dim = 0; dim < std::ssize(sizes); ++dim)
    for (const std::vector<Box> &share : std::exchange(shares, {}))
      for (int part = 0; part < parts[dim]; ++part)
        shares.insert(shares.end(), dim + 1 == std::ssize(sizes) ? copies : 1,
                      {with(share[0], dim, portion(sizes[dim], parts[dim], part))});
  return shares;
}

/// These need no MPI, so the ranks share the seeds out.
TEST(RedistributionPlan, RandomBoxesArriveOnceFromAHolder) {
  const auto all = world();
  for (int seed = all->rank(); seed < 300; seed += all->size()) {
    SCOPED_TRACE(seed);
    const int ranks = 1 + seed % 9;
    const RandomShares shares(seed, ranks);
    const int dims = shares.dims;
    std::vector<RedistributionPlan> plans;
    plans.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank)
      plans.push_back(
          plan_redistribution(dims, Element::complex, shares.sources, shares.targets, rank));

    Traffic traffic;
    for (int to = 0; to < ranks; ++to) {
      std::vector<Point> arrived;
      for (int from = 0; from < ranks; ++from) {
        const std::vector<Point> points = traded(dims, plans[from].sends, to);
        ASSERT_EQ(points, traded(dims, plans[to].receives, from));
        ASSERT_EQ(std::ranges::count(plans[from].sends, to, &Trade::rank), !points.empty());
        for (const Point &point : points) {
          ASSERT_TRUE(holds(shares.sources[from], point));
          ASSERT_EQ(from == to, holds(shares.sources[to], point));
        }
        arrived.insert(arrived.end(), points.begin(), points.end());
        traffic.bytes += from == to ? 0 : 16 * std::ssize(points);
        traffic.messages += from != to && !points.empty();
      }
      std::vector<Point> wanted = points_in(dims, shares.targets[to]);
      std::erase_if(wanted, [&](const Point &point) { return !shares.has_source(point); });
      std::ranges::sort(wanted);
      std::ranges::sort(arrived);
      ASSERT_EQ(arrived, wanted);
    }
    const Traffic counted = traffic_of(dims, Element::complex, shares.sources, shares.targets);
    ASSERT_EQ(counted.bytes, traffic.bytes);
    ASSERT_EQ(counted.messages, traffic.messages);
  }
}

TEST(RedistributionPlan, CopiesShareTheWork) {
  const Shares sources = grid_of({12, 12}, {3, 1}, 4), targets = grid_of({12, 12}, {1, 12});
  for (int rank = 0; rank < 12; ++rank)
    EXPECT_EQ(plan_redistribution(2, Element::real, sources, targets, rank).sends.size(), 3);
}

/// Visiting every pair would take hours.
TEST(RedistributionPlan, CountsHugeGrids) {
  if (world()->size() > 1)
    GTEST_SKIP() << "once is enough";
  constexpr Index n = 65536;
  const Traffic slabs =
      traffic_of(2, Element::real, grid_of({n, n}, {n, 1}), grid_of({n, n}, {1, n}));
  EXPECT_EQ(slabs.messages, n * (n - 1));
  EXPECT_EQ(slabs.bytes, 8 * n * (n - 1));

  const std::vector<Index> sizes = {512, 2048, 1024};
  const Shares sources = grid_of(sizes, {256, 256, 1}), targets = grid_of(sizes, {256, 1, 256});
  EXPECT_EQ(traffic_of(3, Element::real, sources, targets).messages, n * 255);
  EXPECT_EQ(plan_redistribution(3, Element::real, sources, targets, 40000).sends.size(), 256);
}

TEST(Timetable, PartnersGoByXorOrRoundARing) {
  const auto partners = [](int ranks, Cargo Round::*way) {
    const RedistributionPlan plan = plan_redistribution(
        2, Element::real, grid_of({9, 9}, {ranks, 1}), grid_of({9, 9}, {1, ranks}), 1);
    const Timetable timetable = make_timetable(plan, 1, ranks, 1);
    std::vector<int> order;
    for (const Parcel &parcel : (timetable.rounds[0].*way).parcels)
      order.push_back(parcel.rank);
    return order;
  };
  EXPECT_EQ(partners(4, &Round::out), (std::vector{0, 3, 2}));
  EXPECT_EQ(partners(4, &Round::in), (std::vector{0, 3, 2}));
  EXPECT_EQ(partners(5, &Round::out), (std::vector{2, 3, 4, 0}));
  EXPECT_EQ(partners(5, &Round::in), (std::vector{0, 4, 3, 2}));
}

TEST(Timetable, RoundsBoundAHugeTrade) {
  constexpr Index n = 100003, rounds = 4000;
  const Box huge = {{{0, n}, {0, n}}};
  const Timetable timetable = make_timetable({2, Element::real, {{1, {huge}}}, {}}, 0, 2, rounds);
  Index total = 0;
  for (const Round &round : timetable.rounds) {
    ASSERT_LE(round.out.bytes, 8 * (n * n / rounds + 1));
    total += round.out.bytes;
  }
  EXPECT_EQ(total, 8 * n * n);
}

} // namespace
} // namespace fusion
