// Runs several steps on one slice of some arrays after another, while it is in cache.
//
// The compiler says along which axes each step needs whole lines, and which temporaries only pass
// from step to step. Those are *slabs*: each thread has room for one slice of them. The runtime,
// which knows the sizes, decides how many steps share a pass through memory, and how large a slice
// is.
#pragma once

#include "fusion/exchange.h"
#include "fusion/solve.h"

namespace fusion {

struct StepDim {
  int axis;
  Points points;
  Index low, high; ///< Slots beyond the rank's own that the step works on too.
  bool clip;       ///< It keeps to the points that the axis has.
};

struct StepShape {
  Items<StepDim> dims;
  Items<int> whole;       ///< The axes that must not be cut if other steps share its slices.
  Items<int> indivisible; ///< Those of them that must never be.
  Index cost;             ///< The work of a point, in additions.
  Index bytes;            ///< What a point holds in its full-size arrays, slabs aside.
  Solver *solver;         ///< Set if the step is `Solver::solve_lines`.
  bool has_partials;      ///< Each thread has a sum of its own, whose bits depend on its slices.
};

/// Means its steps in the order in which they were added.
class Slices {
public:
  virtual ~Slices() = default;

  virtual void add_step(const StepShape &step) = 0;
  /// Slabs are numbered from 0 as they are added, and live from one step to another.
  virtual void add_slab(Text name, Element element, Items<Dim> dims, Lifetime steps) = 0;
  /// Has `run` end with a redistribution of owned points, whose source has the layout and the axes
  /// of the steps. Parts of it travel while the steps work on later ones. No step may have a
  /// solver.
  virtual void send_after(Redistribution &redistribution) = 0;
  /// Collective. Takes a launch for each step.
  virtual void run(Items<Launch> launches) = 0;
};

/// Comes after `Context::allocate`. `dims` are all the axes of the steps, the innermost last.
Slices &declare_slices(Context &context, Text label, int layout, Items<Dim> dims, Site site);

} // namespace fusion
