#include "solve/banded/shuttle.h"

#include "run/run.h"
#include "solve/points.h"

namespace fusion::solve::banded {

Demand::Demand(Domain &domain, const Division &division, Array model, const Box &box, bool returns)
    : dims(std::max(model.rank, 1)) {
  const auto lifted = [&](const Box &own) { return model.rank > 0 ? own : with(own, 0, {0, 1}); };
  for (int rank = 0; rank < domain.communicator().size(); ++rank) {
    domain.deal(model, rank);
    const Box has = lifted(intersect(model.rank, model.owned, box));
    const std::optional<Box> needs = division.needed(model, box, rank);
    const Box wants = needs ? lifted(*needs) : Box{};
    const Index common = volume(dims, intersect(dims, has, wants));
    moves |= common < volume(dims, wants) || (returns && common < volume(dims, has));
    owned.push_back({has});
    needed.push_back({wants});
  }
}

Shuttle::Shuttle(const System &system, const Division &division, const Array &model, const Box &box,
                 bool returns)
    : system(system), copy(model), buffer(system.run.memory) {
  const Demand demand(system.domain(), division, model, box, returns);
  if (!demand.moves)
    return;
  buffer.house(copy, demand.needed[system.ranks().rank()][0]);
  there = make_leg(demand.dims, demand.owned, demand.needed);
  if (returns)
    back = make_leg(demand.dims, demand.needed, demand.owned);
}

Shuttle::Leg Shuttle::make_leg(int dims, const Shares &sources, const Shares &targets) const {
  Communicator &ranks = system.ranks();
  const RedistributionPlan plan =
      plan_redistribution(dims, copy.element, sources, targets, ranks.rank());
  // The strides of right sides vary from call to call, which only this kind of exchange allows.
  return {make_unreported_exchange(system.run.lanes, ranks, plan),
          traffic_in(plan, plan.sends, ranks)};
}

void Shuttle::travel(const Leg &leg, const Array &target, const Array &source) const {
  leg.exchange->start(View(target), View(source));
  leg.exchange->finish();
  system.ranks().count(leg.sent);
}

const Array *Shuttle::fetch(const Array *source) {
  if (!there.exchange)
    return source;
  travel(there, copy, *source);
  return &copy;
}

void Shuttle::deliver(const Array &target) {
  if (back.exchange)
    travel(back, target, copy);
}

} // namespace fusion::solve::banded
