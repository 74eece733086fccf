#include "solve/multigrid/inverses.h"

#include "solve/multigrid/flow.h"

namespace fusion::solve::multigrid {

void Inverses::start(const Stencil<double> &given, const Design &ample) {
  op = &given;
  design.emplace(ample);
  flows = has_strong_flow(given);
  by_points = !flows;
  const Arena::Mark before = ample.arena.mark();
  cycles[0] = make(0);
  if (!cycles[0]) {
    ample.arena.reset(before);
    by_points = false;
    cycles[0] = make(0);
  }
}

std::unique_ptr<Cycle> Inverses::make(int number) {
  // The spare memory has another use by the time of a solve.
  Design own = {design->arena, number == 0 ? design->spare : design->arena, design->budget,
                design->singular, design->factor};
  if (number == 0)
    own.budget = Budget::slight(op->mesh);
  if (smooths_points(number))
    return make_point_levels(*op, own);
  own.factor = 1;
  const bool needs_upwinding = flows && !own.budget.allows(op->mesh);
  return make_slice_levels(needs_upwinding ? upwinded(own.arena, *op) : *op, own);
}

Inverse Inverses::operator[](int number) {
  // The second has some of the first's levels and no others, so it is not defeated either.
  if (!cycles[number])
    cycles[number] = make(number);
  return {*cycles[number], smooths_points(number) ? design->factor : 1};
}

} // namespace fusion::solve::multigrid
