#include "fusion/fetch.h"

#include "comm/box_tree.h"
#include "comm/collectives.h"
#include "comm/shares.h"
#include "core/holes.h"
#include "core/run.h"
#include "plan/counts.h"
#include "plan/understudy.h"

#include <fmt/format.h>
#include <numeric>

namespace fusion {
namespace {

Array dealt(Domain &domain, Array array, int rank) {
  domain.deal(array, rank);
  return array;
}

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

/// Which points some picks read, on any rank whose shares of the indices this process holds.
class Picks {
public:
  Picks(const Array &target, const Array &source, Items<int> axes, Items<PickIndex> indices)
      : target(target), source(source) {
    for (const int axis : axes)
      picked.push_back(dim_along(target, axis));
    for (const PickIndex &index : indices)
      tables.push_back({index.array, index.dims});
    for (int dim = 0; dim < target.rank; ++dim)
      if (is_picked(dim) || std::ranges::any_of(tables, [&](const Table &table) {
            return dim_along(*table.array, target.dims[dim].axis) >= 0;
          }))
        addressed.push_back(dim);
  }

  /// Whether some rank lacks part of a picked axis.
  bool cross_ranks(Domain &domain) const {
    const AxisList split = domain.split_axes(source);
    return std::ranges::any_of(std::span<const int>(split),
                               [&](int axis) { return is_picked(dim_along(target, axis)); });
  }

  bool are_doubted_by(const Rehearsal &rehearsal) const {
    return std::ranges::any_of(
        tables, [&](const Table &table) { return rehearsal.doubts(axes_of(*table.array)); });
  }

  /// The part of its target that a rank has in its own source.
  Box held(Domain &domain, int rank) const {
    const Array share = dealt(domain, source, rank);
    Box box = intersect(target.rank, dealt(domain, target, rank).window, share.window);
    for (const int dim : picked)
      box[dim] = intersect(box[dim], share.slots[dim]);
    return box;
  }

  /// Disjoint boxes of what else it reads; or nothing, if a whole gather would be quicker.
  std::optional<std::vector<Box>> wanted(Domain &domain, int rank) const {
    // Copying a box costs about as much as so many more points in it.
    constexpr Index points_a_box = 64, few_boxes = 4096;
    const Box window = dealt(domain, target, rank).window, own = held(domain, rank);
    const Index points = volume(target.rank, window);
    std::vector<Index> numbers;
    for (std::size_t first = 0; points > 0 && first < tables.size(); first += picked.size())
      list_reads(domain, rank, std::span(tables).subspan(first, picked.size()), window, numbers);
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());

    std::vector<Box> boxes;
    const int last = addressed.back();
    for (std::size_t next = 0; next < numbers.size();) {
      Box run = box_of(numbers[next], window);
      for (++next; next < numbers.size() && numbers[next] == numbers[next - 1] + 1 &&
                   run[last].end < window[last].end;
           ++next)
        ++run[last].end;
      for_each_outside(run, own, target.rank, [&](const Box &part) { boxes.push_back(part); });
      if (std::ssize(boxes) > std::max(few_boxes, points / points_a_box))
        return std::nullopt;
    }
    return boxes;
  }

  /// What all ranks send in one run.
  Traffic traffic(Domain &domain) const {
    Shares targets(domain.communicator().size());
    for (int rank = 0; rank < std::ssize(targets); ++rank) {
      std::optional<std::vector<Box>> boxes = wanted(domain, rank);
      if (!boxes)
        return count_gather(domain, target, source);
      targets[rank] = std::move(*boxes);
    }
    return traffic_of(target.rank, target.element, window_sources(domain, source), targets,
                      domain.communicator().piece_bytes());
  }

private:
  struct Table {
    const Array *array;
    std::vector<IndexReach> reaches;
  };

  bool is_picked(int dim) const { return std::ranges::count(picked, dim) > 0; }

  /// For each axis of one pick's indices, the points at which a rank may evaluate it.
  std::map<int, Interval> points_of(Domain &domain, int rank, std::span<const Table> pick,
                                    const Box &window) const {
    std::map<int, Interval> points;
    const auto narrow = [&](int axis, Interval side) {
      Interval &known = points.try_emplace(axis, side).first->second;
      known = intersect(known, side);
    };
    for (const Table &table : pick) {
      const Array share = dealt(domain, *table.array, rank);
      for (int dim = 0; dim < share.rank; ++dim) {
        const auto [low, high, clip] = table.reaches[dim];
        const Interval slots = share.slots[dim];
        narrow(share.dims[dim].axis,
               intersect({slots.begin - low, slots.end + high}, share.window[dim]));
        if (clip)
          narrow(share.dims[dim].axis, domain.whole(share)[dim]);
      }
    }
    for (const int dim : addressed)
      if (!is_picked(dim))
        narrow(target.dims[dim].axis, window[dim]);
    return points;
  }

  /// Adds the number of each point that one pick reads, counted along the `addressed` dimensions.
  void list_reads(Domain &domain, int rank, std::span<const Table> pick, const Box &window,
                  std::vector<Index> &numbers) const {
    const std::map<int, Interval> points = points_of(domain, rank, pick, window);
    std::vector<Index> at(domain.axes.size());
    for (const auto &[axis, side] : points) {
      if (side.empty())
        return;
      at[axis] = side.begin;
    }
    const auto advance = [&] {
      for (const auto &[axis, side] : points) {
        if (++at[axis] < side.end)
          return true;
        at[axis] = side.begin;
      }
      return false;
    };
    do {
      Index read[max_rank], number = 0;
      for (const int dim : addressed)
        read[dim] = at[target.dims[dim].axis];
      for (std::size_t i = 0; i < pick.size(); ++i) {
        const Array &table = *pick[i].array;
        Index offset = 0;
        for (int dim = 0; dim < table.rank; ++dim)
          offset += at[table.dims[dim].axis] * table.strides[dim];
        read[picked[i]] = table.data<Index>()[offset];
      }
      for (const int dim : addressed)
        number = number * window[dim].size() + read[dim] - window[dim].begin;
      numbers.push_back(number);
    } while (advance());
  }

  Box box_of(Index number, const Box &window) const {
    Box box = window;
    for (auto dim = addressed.rbegin(); dim != addressed.rend(); number /= window[*dim++].size()) {
      const Index index = window[*dim].begin + number % window[*dim].size();
      box[*dim] = {index, index + 1};
    }
    return box;
  }

  const Array &target, &source;
  std::vector<Table> tables;
  std::vector<int> picked; ///< The dimension that each of a pick's indices is along.
  /// Those dimensions, and the others that an index varies along. The rest are read whole.
  std::vector<int> addressed;
};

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
    const auto count = [picks](Domain &domain) { return picks.traffic(domain); };
    if (picks.are_doubted_by(rehearsal))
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
