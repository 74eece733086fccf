#include "solve/fetch.h"

#include "comm/shares.h"
#include "run/run.h"
#include "solve/points.h"

namespace fusion::solve {

LocalArray::LocalArray(const Array &model, const Box &box) : array(model) { house(box); }

LocalArray::LocalArray(const System &system, const Array &source,
                       const std::function<Box(int)> &wanted)
    : array(source) {
  Communicator &ranks = system.ranks();
  const Box own = wanted(ranks.rank());
  const int dims = source.rank;
  if (!ranks.most(volume(dims, intersect(dims, own, source.owned)) < volume(dims, own)))
    return;
  const Shares sources = as_sources(system.domain(), source, owned_shares(system.domain(), source));
  Shares targets;
  for (int rank = 0; rank < ranks.size(); ++rank)
    targets.push_back({wanted(rank)});
  house(own);
  const std::unique_ptr<Exchange> exchange = make_unreported_exchange(
      system.run.lanes, ranks,
      plan_redistribution(dims, source.element, sources, targets, ranks.rank()));
  exchange->start(View(array), View(source));
  exchange->finish();
}

void LocalArray::house(const Box &box) {
  memory.resize(volume(array.rank, box) * bytes_of(array.element));
  array.slots = array.owned = array.window = box;
  lay_packed(array, memory.data(), box);
}

} // namespace fusion::solve
