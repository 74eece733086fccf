// Carries an array to the ranks that solve for its points, and back.
#pragma once

#include "comm/redistribution.h"
#include "solve/multigrid/arena.h"
#include "solve/multigrid/arrangement.h"

namespace fusion::solve::multigrid {

/// Serves any array that is dealt out as its model is. Calls are collective over all ranks. If
/// every rank owns what it needs, nothing is copied.
class Ferry {
public:
  /// The model has some of the unknown's axes.
  Ferry(const System &system, const Arrangement &arrangement, Arena &arena, const Array &model);

  /// The points that this rank solves for, addressed by the unknown's dimensions.
  View fetch(const Array &array);
  /// Sends what was fetched, and has since been changed, back to its owners.
  void give_back(Array &array);

private:
  const System &system;
  Shares owned, wanted;
  std::optional<Array> local; ///< None if nothing moves.
  std::unique_ptr<Exchange> out, back;
};

} // namespace fusion::solve::multigrid
