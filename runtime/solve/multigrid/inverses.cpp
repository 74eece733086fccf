#include "solve/multigrid/inverses.h"

#include "solve/multigrid/flow.h"

namespace fusion::solve::multigrid {

void Inverses::start(const Stencil<double> &given, const Design &ample) {
  op = &given;
  design.emplace(ample);
  flows = has_strong_flow(given);
  // Lines take a flow much better than points do. So do planes, but at a far greater cost.
  list_choices(!flows || given.mesh.n[1] > 1);
  const Arena::Mark before = ample.arena.mark();
  make(choices[0], ample.spare);
  if (!choices[0].cycle) {
    ample.arena.reset(before);
    list_choices(false);
    make(choices[0], ample.spare);
  }
}

void Inverses::list_choices(bool tries_points) {
  choices.clear();
  if (tries_points)
    choices.push_back({.by_points = true, .is_ample = false});
  // Without a flow, what slows a point smoother that the anisotropy allows is usually islands. The
  // ample hierarchy has only levels that the slight one has, so it is not defeated either.
  const bool suspects_islands = tries_points && !flows;
  choices.push_back({.by_points = suspects_islands, .is_ample = suspects_islands});
  choices.push_back({.by_points = false, .is_ample = true});
}

void Inverses::make(Choice &choice, Arena &spare) {
  const Design own = {design->arena, spare,
                      choice.is_ample ? design->budget : Budget::slight(op->mesh), design->singular,
                      choice.by_points ? design->factor : 1};
  std::optional<Stencil<double>> diffused;
  if (flows && !own.budget.allows(op->mesh))
    diffused = upwinded(own.arena, *op);
  if (choice.by_points)
    choice.cycle = make_point_levels(diffused ? *diffused : *op, own);
  else
    choice.cycle = make_slice_levels(diffused ? *diffused : *op, own);
}

Inverse Inverses::operator[](int number) {
  Choice &choice = choices[number];
  // The spare memory has another use by the time of a solve.
  if (!choice.cycle)
    make(choice, design->arena);
  return {*choice.cycle, choice.by_points ? design->factor : 1};
}

} // namespace fusion::solve::multigrid
