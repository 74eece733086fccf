#include "solve/multigrid/ferry.h"

#include "comm/box_tree.h"
#include "run/run.h"
#include "solve/points.h"

namespace fusion::solve::multigrid {
namespace {

std::unique_ptr<Exchange> plan(const System &system, const Array &array, const Shares &from,
                               const Shares &to) {
  Communicator &ranks = system.ranks();
  return make_unreported_exchange(
      system.run.lanes, ranks,
      plan_redistribution(array.rank, array.element, from, to, ranks.rank()));
}

void carry(Exchange &exchange, const Array &target, const Array &source) {
  exchange.start(View(target), View(source));
  exchange.finish();
}

} // namespace

Ferry::Ferry(const System &system, const Arrangement &arrangement, Arena &arena, const Array &model)
    : system(system) {
  const Unknown &unknown = system.unknowns[0];
  bool moves = false;
  for (int rank = 0; rank < system.ranks().size() && model.rank > 0; ++rank) {
    const Array share = system.domain().dealt(model, rank);
    const Box solved = arrangement.box_of(rank);
    Box box{};
    for (int dim = 0; dim < model.rank && volume(unknown.rank(), solved) > 0; ++dim)
      box[dim] = solved[unknown.dim_along(model.dims[dim].axis)];
    moves |= volume(model.rank, intersect(model.rank, box, share.owned)) < volume(model.rank, box);
    owned.push_back({share.owned});
    wanted.push_back({box});
  }
  if (!moves)
    return;
  const Box &box = wanted[system.ranks().rank()][0];
  const Index bytes = bytes_of(model.element);
  local = model;
  lay_packed(*local, arena.take((volume(model.rank, box) + 1) * bytes, false), box);
  out = plan(system, model, owned, wanted);
}

View Ferry::fetch(const Array &array) {
  if (local)
    carry(*out, *local, array);
  return Values(local ? *local : array, system.unknowns[0].dims).view;
}

void Ferry::give_back(Array &array) {
  if (!local)
    return;
  if (!back)
    back = plan(system, array, wanted, owned);
  carry(*back, array, *local);
}

} // namespace fusion::solve::multigrid
