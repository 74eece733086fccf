// Moving an array from one layout to another, and combining the parts of reductions.
#pragma once

#include "fusion/context.h"

namespace fusion {

/// Keeps a copy of an array in another layout up to date. `run` is collective.
class Redistribution {
public:
  virtual ~Redistribution() = default;
  virtual void run() = 0;
  /// The one that it stands in for in a dry run.
  virtual Redistribution &actual() { return *this; }
};

/// What a redistribution fills.
enum class Reach : std::uint8_t {
  owned,  ///< The target's owned points.
  window, ///< Its margins too: from their owners, and past the ends from the source's margins
          ///< there.
};

/// Comes before `Context::allocate`. The arrays have the same dimensions and margins. They hold the
/// same values whenever both are in use, so where their layouts give every rank the same slots they
/// share one memory, for the whole of both lifetimes and through `Context::swap`, and `run` does
/// nothing. `repeats` says that it runs in a loop.
Redistribution &declare_redistribution(Context &context, Array &target, Array &source, Reach reach,
                                       bool repeats, Site site);

struct ReductionItem {
  Array *array;
  Combiner combiner;
};

/// Combines the windows of the ranks that differ only along some axes, for several arrays in one
/// message. For an array with no dimensions, it combines the threads' partials first. All ranks get
/// the same bits, and `max` and `min` keep a NaN. Its calls are collective.
class Reduction {
public:
  virtual ~Reduction() = default;

  /// Between the two calls the caller leaves the arrays alone, and may do any other work, other
  /// reductions and exchanges included.
  virtual void start() = 0;
  virtual void finish() = 0;
  /// Both at once, where there is no work to overlap.
  virtual void run() = 0;
};

/// Comes after `Context::allocate`.
Reduction &declare_reduction(Context &context, Items<ReductionItem> items, int layout,
                             Items<int> axes, Site site);

} // namespace fusion
