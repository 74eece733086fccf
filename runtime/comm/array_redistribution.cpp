#include "comm/array_redistribution.h"

#include "core/run.h"
#include "plan/understudy.h"

namespace fusion {
namespace {

template <class Pick>
Shares shares_of(Domain &domain, Array array, Pick pick) {
  Shares shares(domain.communicator().size());
  for (int rank = 0; rank < std::ssize(shares); ++rank) {
    domain.deal(array, rank);
    shares[rank] = {pick(array)};
  }
  return shares;
}

} // namespace

Shares ArrayRedistribution::sources(Domain &domain) const {
  return shares_of(domain, source, [&](const Array &share) {
    if (reach == Reach::owned)
      return share.owned;
    Box box = share.window;
    for (int dim = 0; dim < share.rank; ++dim) {
      if (share.slots[dim].begin > 0)
        box[dim].begin = share.slots[dim].begin;
      if (share.slots[dim].end < domain.axis(share, dim).slots())
        box[dim].end = std::min(box[dim].end, share.slots[dim].end);
    }
    return box;
  });
}

Shares ArrayRedistribution::targets(Domain &domain) const {
  return shares_of(domain, target, [&](const Array &share) {
    return reach == Reach::owned ? share.owned : share.window;
  });
}

Traffic ArrayRedistribution::traffic(Domain &domain) const {
  if (domain.deals_alike(target, source))
    return {};
  return traffic_of(target.rank, target.element, sources(domain), targets(domain),
                    domain.communicator().piece_bytes());
}

void ArrayRedistribution::prepare(Run &state) {
  if (exchange || state.arrays.are_twins(target, source))
    return;
  const int rank = state.ranks().rank();
  const Trade all_kept = {rank, {reach == Reach::owned ? target.owned : target.window}};
  const RedistributionPlan plan =
      state.domain.deals_alike(target, source)
          ? RedistributionPlan{target.rank, target.element, {all_kept}, {all_kept}}
          : plan_redistribution(target.rank, target.element, sources(state.domain),
                                targets(state.domain), rank);
  exchange = make_exchange(state, state.ranks(), plan, View(target), View(source), timer);
}

void ArrayRedistribution::run() {
  if (!exchange)
    return;
  exchange->start(View(target), View(source));
  exchange->finish();
}

Redistribution &declare_redistribution(Context &context, Array &target, Array &source, Reach reach,
                                       bool repeats, Site site) {
  Run &run = context.internals();
  run.workload.add(target, source, repeats);
  run.arrays.pair(target, source);
  ArrayRedistribution &redistribution = run.redistributions.emplace_back(
      target, source, reach, run.timers.find(source.name, "transpose", site));
  return run.understudy ? run.understudy->stand_in(redistribution, site) : redistribution;
}

} // namespace fusion
