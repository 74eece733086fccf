// Carries out a redistribution plan, by the strategy that the user or a trial chose.
#include "comm/strategies.h"
#include "run/run.h"

#include <bit>
#include <limits>

namespace fusion {
namespace {

/// Below this, a trial would take longer than the best strategy could save.
constexpr Index fewest_tried_bytes = 32 << 10;

std::vector<Box> boxes_with(std::span<const Trade> trades, int rank) {
  const auto found = std::ranges::find(trades, rank, &Trade::rank);
  return found == trades.end() ? std::vector<Box>() : found->boxes;
}

class RoundExchange final : public Exchange {
public:
  /// Without a timer, its traffic is not counted either.
  RoundExchange(Lanes &lanes, Communicator &ranks, const RedistributionPlan &plan,
                ExchangeKind kind, const Passage &sample, Timer *reported, bool is_part = false)
      : ranks(ranks), is_part(is_part), timer(reported ? *reported : untimed),
        sent(traffic_in(plan, plan.sends, ranks)),
        kept_sources(boxes_with(plan.sends, ranks.rank())),
        kept_targets(boxes_with(plan.receives, ranks.rank())),
        timetable{plan.dims, plan.element, {}}, passage(sample) {
    const Index own_bytes = std::max(sent.bytes, traffic_in(plan, plan.receives, ranks).bytes);
    const Index most_bytes = ranks.most(own_bytes);
    if (most_bytes == 0)
      return;
    pool = &lanes.of(ranks);
    const Index limit =
        is_part ? ranks.piece_bytes()
                : pool->round_bytes(std::max(std::ssize(plan.sends), std::ssize(plan.receives)));
    timetable = make_timetable(plan, ranks.rank(), ranks.size(),
                               ranks.most((own_bytes + limit - 1) / limit));
    for (const Round &round : timetable.rounds)
      lane_bytes = std::max({lane_bytes, round.out.bytes, round.in.bytes});
    lane_bytes = ranks.most(lane_bytes);

    if (kind == ExchangeKind::alltoallw)
      lane_bytes = 0;
    passage.lane = &pool->find(lane_bytes);
    if (kind == ExchangeKind::automatic)
      kind = choose(most_bytes);
    strategy = make_strategy(kind, ranks, timetable, passage);
  }

  RoundExchange(const RoundExchange &) = delete;
  RoundExchange &operator=(const RoundExchange &) = delete;
  ~RoundExchange() override {
    // An error may have come between `start` and `finish`.
    if (under_way)
      Communicator::wait(passage.lane->requests);
  }

  void start(const View &target, const View &source) override {
    const Stopwatch stopwatch(timer, is_part ? Stopwatch::same_call : Stopwatch::new_call);
    if (strategy) {
      passage = {target, source, &pool->take(lane_bytes)};
      under_way = true;
      strategy->begin(0, passage);
      if (&timer != &untimed && !is_part)
        ranks.count(sent);
    }
    for (std::size_t i = 0; i < kept_targets.size(); ++i) {
      View moved = source;
      moved.origin +=
          source.at(timetable.dims, kept_sources[i]) - source.at(timetable.dims, kept_targets[i]);
      keep(kept_targets[i], target, moved);
    }
  }

  void finish() override {
    if (!strategy)
      return;
    const Stopwatch stopwatch(timer, Stopwatch::same_call);
    complete(*strategy, timetable.rounds.size());
    passage.lane->release();
    under_way = false;
  }

private:
  void keep(const Box &box, const View &target, const View &source) const {
    const Index points = volume(timetable.dims, box);
    share_work(points * bytes_of(timetable.element), [&](int part, int parts) {
      for_each_piece(timetable.dims, box, portion(points, parts, part),
                     [&](const Box &piece, Index) {
                       copy(timetable.element, timetable.dims, piece, target, source);
                     });
    });
  }

  /// Ends the first round, which has begun, and does the others.
  void complete(Strategy &way, std::size_t rounds) const {
    way.end(0, passage);
    for (std::size_t round = 1; round < rounds; ++round) {
      way.begin(round, passage);
      way.end(round, passage);
    }
  }

  ExchangeKind choose(Index most_bytes) {
    if (most_bytes < fewest_tried_bytes)
      return ExchangeKind::shared;
    const int size = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(most_bytes)));
    const auto [choice, is_new] = pool->choices.try_emplace({&timer, size});
    if (is_new)
      choice->second = fastest();
    return choice->second;
  }

  /// Rounds are alike, so the first two stand for all.
  ExchangeKind fastest() const {
    constexpr int trials = 3;
    const Timetable sample{
        timetable.dims,
        timetable.element,
        {timetable.rounds.begin(),
         timetable.rounds.begin() + std::min<Index>(std::ssize(timetable.rounds), 2)}};
    std::array<double, exchange_names.size()> seconds{};
    seconds.fill(std::numeric_limits<double>::infinity());
    for (std::size_t kind = 1; kind < seconds.size(); ++kind) {
      const auto tried = make_strategy(static_cast<ExchangeKind>(kind), ranks, sample, passage);
      for (int trial = 0; trial < trials; ++trial) {
        ranks.barrier();
        const double began = Context::now();
        tried->begin(0, passage);
        complete(*tried, sample.rounds.size());
        seconds[kind] = std::min(seconds[kind], Context::now() - began);
      }
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds.data(), seconds.size(), MPI_DOUBLE, MPI_MAX,
                  ranks.handle());
    return static_cast<ExchangeKind>(std::ranges::min_element(seconds) - seconds.begin());
  }

  Communicator &ranks;
  bool is_part;
  Timer untimed{};
  Timer &timer;
  Traffic sent;
  std::vector<Box> kept_sources, kept_targets;
  Timetable timetable;
  Passage passage;
  LanePool *pool = nullptr;
  Index lane_bytes = 0;
  bool under_way = false;
  std::unique_ptr<Strategy> strategy; ///< Null if no rank trades with another.
};

} // namespace

std::unique_ptr<Exchange> make_exchange(Run &run, Communicator &ranks,
                                        const RedistributionPlan &plan, const View &target,
                                        const View &source, Timer &timer) {
  return std::make_unique<RoundExchange>(run.lanes, ranks, plan, run.options.exchange,
                                         Passage{target, source}, &timer);
}

std::unique_ptr<Exchange> make_part_exchange(Run &run, const RedistributionPlan &plan,
                                             const View &target, const View &source, Timer &timer) {
  return std::make_unique<RoundExchange>(run.lanes, run.ranks(), plan, run.options.exchange,
                                         Passage{target, source}, &timer, true);
}

std::unique_ptr<Exchange> make_unreported_exchange(Lanes &lanes, Communicator &ranks,
                                                   const RedistributionPlan &plan) {
  const View none(nullptr, plan.element, 0, {});
  return std::make_unique<RoundExchange>(lanes, ranks, plan, ExchangeKind::shared,
                                         Passage{none, none}, nullptr);
}

} // namespace fusion
