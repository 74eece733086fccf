#include "comm/array_redistribution.h"

#include "comm/packing.h"
#include "comm/shares.h"
#include "plan/understudy.h"
#include "run/run.h"

namespace fusion {

Interval portion_of(Interval slots, int count, int part) {
  const Interval numbers = portion(slots.size(), count, part);
  return {slots.begin + numbers.begin, slots.begin + numbers.end};
}

Shares ArrayRedistribution::sources(Domain &domain) const {
  return reach == Reach::owned ? as_sources(domain, source, owned_shares(domain, source))
                               : window_sources(domain, source);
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
  sent = traffic_in(plan, plan.sends, state.ranks());
  exchange = make_exchange(state, state.ranks(), plan, View(target), View(source), timer);
}

void ArrayRedistribution::run() {
  if (!exchange)
    return;
  exchange->start(View(target), View(source));
  exchange->finish();
}

void ArrayRedistribution::run_in_parts(Run &state, int axis, int count,
                                       const std::function<void(int)> &fill) {
  const int dim = dim_along(source, axis);
  for (int part = static_cast<int>(parts.size()); part < count; ++part) {
    const Shares portions = shares_of(state.domain, source, [&](const Array &share) {
      return with(share.owned, dim,
                  intersect(share.owned[dim], portion_of(share.slots[dim], count, part)));
    });
    const RedistributionPlan plan =
        plan_redistribution(target.rank, target.element, as_sources(state.domain, source, portions),
                            targets(state.domain), state.ranks().rank());
    parts.push_back(make_part_exchange(state, plan, View(target), View(source), timer));
  }
  for (int part = 0; part < count; ++part) {
    fill(part);
    if (part > 0)
      parts[part - 1]->finish();
    parts[part]->start(View(target), View(source));
  }
  parts.back()->finish();
  ++timer.calls;
  state.ranks().count(sent);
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
