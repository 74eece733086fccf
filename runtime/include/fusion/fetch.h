// Gathering only the points that some picks read, by a plan that is made once.
#pragma once

#include "fusion/context.h"

namespace fusion {

/// Where an array is in use along one dimension: so many slots on each side of a rank's own, but
/// with `clip` none past the ends of the axis.
struct IndexReach {
  Index low, high;
  bool clip;
};

/// One index of a pick: an array of ints that are in range, and that never change again.
struct PickIndex {
  const Array *array;
  Items<IndexReach> dims;
};

/// As `Context::gather`, but of what other ranks hold, a rank gets only the points that its own
/// shares of the indices name. The rest of `target` is arbitrary. Its calls are collective.
class Fetch {
public:
  /// Comes after the indices are computed. For each pick in turn, they are one for each of `axes`.
  Fetch(Context &context, Array &target, const Array &source, Items<int> axes,
        Items<PickIndex> indices, Site site);
  Fetch(const Fetch &) = delete;
  Fetch &operator=(const Fetch &) = delete;
  ~Fetch();

  void run();

private:
  class Plan;
  Plan *plan;
};

} // namespace fusion
