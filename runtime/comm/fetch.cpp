#include "fusion/fetch.h"

#include "comm/collectives.h"
#include "comm/picks.h"
#include "comm/shares.h"
#include "plan/counts.h"
#include "plan/understudy.h"
#include "run/run.h"

#include <fmt/format.h>
#include <numeric>

namespace fusion {
namespace {

/// Tells each rank what the others have planned to receive from it. This counts as no traffic.
std::vector<Trade> sends_for(std::span<const Trade> receives, const Communicator &ranks) {
  const auto size = static_cast<std::size_t>(ranks.size());
  std::vector<int> asked(size), owed(size), asked_starts(size), owed_starts(size);
  std::vector<Box> requests;
  for (const Trade &trade : receives) {
    asked[trade.rank] = static_cast<int>(trade.boxes.size());
    asked_starts[trade.rank] = static_cast<int>(requests.size());
    requests.insert(requests.end(), trade.boxes.begin(), trade.boxes.end());
  }
  MPI_Alltoall(asked.data(), 1, MPI_INT, owed.data(), 1, MPI_INT, ranks.handle());
  std::exclusive_scan(owed.begin(), owed.end(), owed_starts.begin(), 0);
  std::vector<Box> orders(owed_starts.back() + owed.back());
  // MPI takes equal buffers, even empty ones, to mean a trade in place.
  requests.emplace_back();
  orders.emplace_back();
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(sizeof(Box), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Alltoallv(requests.data(), asked.data(), asked_starts.data(), type, orders.data(),
                owed.data(), owed_starts.data(), type, ranks.handle());
  MPI_Type_free(&type);
  std::vector<Trade> sends;
  for (int rank = 0; rank < ranks.size(); ++rank)
    if (const auto first = orders.begin() + owed_starts[rank]; owed[rank] > 0)
      sends.push_back({rank, {first, first + owed[rank]}});
  return sends;
}

/// What all ranks send in one run.
Traffic count_fetch(const Picks &picks, Domain &domain) {
  Shares targets(domain.communicator().size());
  for (int rank = 0; rank < std::ssize(targets); ++rank) {
    std::optional<std::vector<Box>> boxes = picks.wanted(domain, rank);
    if (!boxes)
      return count_gather(domain, picks.target, picks.source);
    targets[rank] = std::move(*boxes);
  }
  return traffic_of(picks.target.rank, picks.target.element, window_sources(domain, picks.source),
                    targets, domain.communicator().piece_bytes());
}

} // namespace

class Fetch::Plan {
public:
  Plan(Context &context, Array &target, const Array &source, const Picks &picks, Site site)
      : context(context), state(context.internals()), target(target), source(source), site(site) {
    if (state.understudy)
      rehearse(picks, state.understudy->rehearsal);
    else if (picks.cross_ranks(state.domain))
      prepare(picks);
  }

  void run() {
    if (account)
      return stand_in(state.understudy->rehearsal);
    if (!doubt.empty())
      state.understudy->rehearsal.leave_out(doubt);
    if (!exchange)
      return context.gather(target, source, site);
    const Stopwatch stopwatch(*timer);
    exchange->start(View(target), View(source));
    copy(target.element, target.rank, held, View(target), View(source));
    exchange->finish();
    state.ranks().count(sent);
  }

private:
  void prepare(const Picks &picks) {
    Communicator &ranks = state.ranks();
    std::optional<std::vector<Box>> boxes = picks.wanted(state.domain, ranks.rank());
    if (ranks.most(!boxes) || !boxes)
      return;
    // A rank has only its own share of the indices, so it cannot plan what it sends.
    Shares targets(ranks.size());
    targets[ranks.rank()] = std::move(*boxes);
    RedistributionPlan plan = plan_redistribution(
        target.rank, target.element, window_sources(state.domain, source), targets, ranks.rank());
    plan.sends = sends_for(plan.receives, ranks);
    held = picks.held(state.domain, ranks.rank());
    sent = traffic_in(plan, plan.sends, ranks);
    timer = &state.timers.find(source.name, "gather", site);
    // A trial of strategies would write the target, whose memory may now be another array's.
    exchange = make_unreported_exchange(state.lanes, ranks, plan);
  }

  void rehearse(const Picks &picks, Rehearsal &rehearsal) {
    if (!picks.cross_ranks(rehearsal.imagined))
      return;
    const auto count = [picks](Domain &domain) { return count_fetch(picks, domain); };
    const auto is_doubted = [&](const Picks::Table &table) {
      return rehearsal.doubts(axes_of(*table.array));
    };
    if (std::ranges::any_of(picks.tables, is_doubted))
      doubt = fmt::format("the pick at line {} is counted as if it read every point", site.line);
    else
      account = &rehearsal.open_account({source.name, "gather", site, count});
  }

  void stand_in(Rehearsal &rehearsal) {
    rehearsal.charge(*account);
    if (rehearsal.admits(target))
      gather(state.domain, state.lanes, target, source);
  }

  Context &context;
  Run &state;
  Array &target;
  const Array &source;
  Site site;
  std::unique_ptr<Exchange> exchange; ///< Null if the source is gathered whole.
  Box held{};
  Traffic sent;
  Timer *timer = nullptr;
  Account *account = nullptr; ///< Only in a dry run.
  std::string doubt;          ///< Set if a dry run may not have computed the indices.
};

Fetch::Fetch(Context &context, Array &target, const Array &source, Items<int> axes,
             Items<PickIndex> indices, Site site)
    : plan(new Plan(context, target, source, Picks(target, source, axes, indices), site)) {}

Fetch::~Fetch() { delete plan; }

void Fetch::run() { plan->run(); }

} // namespace fusion
