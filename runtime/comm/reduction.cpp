#include "comm/reduction.h"

#include "comm/combination.h"
#include "comm/exact_total.h"
#include "comm/pooling.h"
#include "core/arithmetic.h"

namespace fusion {
namespace {

/// Arrays that the same ranks combine.
struct Party {
  int size, first_rank;
  std::vector<Summand> summands;
};

/// Those of the items that have dimensions, as some rank sees them.
std::map<unsigned, Party> parties_of(Domain &domain, std::span<const ReductionItem> items,
                                     const Summation &summation, int rank) {
  const ProcessGrid &grid = domain.grid(summation.layout);
  std::map<unsigned, Party> parties;
  for (const auto &[array, combiner] : items) {
    if (array->rank == 0 || grid.group_size(summation.axes) == 1)
      continue;
    const Pooling pooling(domain, summation.layout, summation.axes, *array);
    Party &party = parties[pooling.key()];
    if (pooling.is_tiled()) {
      const Cluster cluster = pooling.cluster_of(rank);
      party.size = static_cast<int>(cluster.members.size());
      party.first_rank = cluster.members[0];
      party.summands.push_back(
          {array, combiner, pooling.frame(cluster), pooling.gift(cluster, rank)});
    } else {
      party.size = grid.group_size(summation.axes);
      party.first_rank = grid.first_of_group(summation.axes, rank);
      const Box window = pooling.window_of(rank);
      party.summands.push_back({array, combiner, window, window});
    }
  }
  return parties;
}

/// Then it shares a message with the scalars.
bool goes_to_all(const Party &party, const Domain &domain, const Summation &summation) {
  return party.size == domain.communicator().size() && !summation.is_local;
}

/// Groups may hold copies of one array, and a sum's bits depend on its order. So they combine node
/// by node only if they all fall into nodes alike.
LanePool &pool_for(Communicator &group, const Communicator &all, Lanes &lanes) {
  std::vector<int> first_group = lanes.of(group).nodes.node_of;
  MPI_Bcast(first_group.data(), group.size(), MPI_INT, 0, all.handle());
  return lanes.of(group, all.most(first_group != lanes.of(group).nodes.node_of) != 0);
}

class GroupReduction final : public Reduction {
public:
  GroupReduction(Domain &domain, Lanes &lanes, Timer &timer, std::span<const ReductionItem> items,
                 const Summation &summation, int threads)
      : timer(timer), threads(threads), leads(domain.grid(summation.layout).leads(summation.axes)) {
    Communicator &all = domain.communicator();
    // A scalar may steer control flow, so all ranks take the result of one group.
    std::vector<Summand> over_all;
    for (ReductionItem item : items) {
      if (item.array->rank > 0)
        continue;
      if (summation.reproducible && ExactTotal::suits(item))
        item = exact_totals.emplace_back(*item.array, threads).digits();
      else
        scalars.push_back(item);
      over_all.push_back({item.array, item.combiner, item.array->window, item.array->window});
    }
    for (const auto &[key, party] : parties_of(domain, items, summation, all.rank()))
      if (goes_to_all(party, domain, summation))
        over_all.insert(over_all.end(), party.summands.begin(), party.summands.end());
      else
        add(domain, lanes, summation, party);
    if (all.size() > 1 && !over_all.empty())
      combinations.push_back(combine_across(lanes.of(all), over_all));
  }

  void start() override { begin(true); }

  void finish() override {
    const Stopwatch stopwatch(timer, Stopwatch::same_call);
    for (const std::unique_ptr<Combination> &combination : combinations)
      combination->finish();
    for (const ExactTotal &total : exact_totals)
      total.round();
  }

  void run() override {
    begin(false);
    finish();
  }

private:
  void add(Domain &domain, Lanes &lanes, const Summation &summation, const Party &party) {
    const Pooling pooling(domain, summation.layout, summation.axes, *party.summands[0].array);
    Communicator &all = domain.communicator(),
                 &ranks = pooling.is_tiled()
                              ? pooling.company().ranks
                              : domain.grid(summation.layout).group(summation.axes)->communicator();
    // Clusters differ in size, and fall into nodes alike only if there is one node.
    LanePool &pool = summation.is_local   ? lanes.of(ranks, true)
                     : pooling.is_tiled() ? lanes.of(ranks, lanes.of(all).nodes.count() > 1)
                                          : pool_for(ranks, all, lanes);
    if (party.size > 1)
      combinations.push_back(
          (summation.is_local ? combine_locally : combine_across)(pool, party.summands));
  }

  void begin(bool overlapped) {
    const Stopwatch stopwatch(timer);
    for (const ReductionItem &item : scalars)
      with_type(item.array->element, [&]<class T>(T) {
        T *partials = item.array->data<T>();
        for (int thread = 1; thread < threads; ++thread)
          partials[0] = combined(item.combiner, partials[0], partials[thread * partial_stride]);
        if (!leads)
          partials[0] = neutral<T>(item.combiner);
      });
    for (ExactTotal &total : exact_totals)
      total.collect(leads);
    for (const std::unique_ptr<Combination> &combination : combinations)
      combination->start(overlapped);
  }

  Timer &timer;
  int threads;
  bool leads;
  std::vector<ReductionItem> scalars;
  std::deque<ExactTotal> exact_totals;
  std::vector<std::unique_ptr<Combination>> combinations;
};

} // namespace

std::unique_ptr<Reduction> plan_reduction(Domain &domain, Lanes &lanes, Timer &timer,
                                          std::span<const ReductionItem> items,
                                          const Summation &summation, int threads) {
  return std::make_unique<GroupReduction>(domain, lanes, timer, items, summation, threads);
}

Traffic reduction_traffic(Domain &domain, std::span<const ReductionItem> items,
                          const Summation &summation, int rank) {
  const Communicator &all = domain.communicator();
  Traffic total;
  const auto add = [&](Traffic sent) {
    total = {total.bytes + sent.bytes, total.messages + sent.messages};
  };
  Index over_all = 0;
  for (const ReductionItem item : items)
    if (item.array->rank == 0)
      over_all += summation.reproducible && ExactTotal::suits(item)
                      ? ExactTotal::bytes_sent(*item.array)
                      : bytes_of(item.array->element);
  for (const auto &[key, party] : parties_of(domain, items, summation, rank)) {
    Index bytes = 0;
    for (const Summand &summand : party.summands)
      bytes += summand.points() * summand.point_bytes();
    if (goes_to_all(party, domain, summation))
      over_all += bytes;
    else if (!summation.is_local && party.size > 1)
      add(all.message_of(bytes));
    else if (rank == party.first_rank)
      add(local_traffic(all, party.size, party.summands));
  }
  add(all.message_of(all.size() > 1 ? over_all : 0));
  return total;
}

} // namespace fusion
