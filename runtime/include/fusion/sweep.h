// Runs the stages of a sweep: over threads and tiles, and around the exchange of their halos.
//
// The compiler says what may run before what, as a lag and two insets for each stage and axis. The
// runtime, which knows the sizes and the caches, chooses the order.
#pragma once

#include "fusion/context.h"

namespace fusion {

/// What a kernel is asked to do in one call. The box is not empty.
struct Tile {
  Box box;
  int thread;
  bool stream;       ///< The sweep's data is too large to stay in the caches.
  const Array *slab; ///< The kernel's side of a transform, or the first slab of `Slices`.
};

/// A reference to a stage's closure.
class Kernel {
public:
  template <class Closure>
  Kernel(const Closure &closure) // NOLINT(google-explicit-constructor): it only lends a type.
      : closure(&closure), invoke([](const void *lent, const Tile &tile) {
          (*static_cast<const Closure *>(lent))(tile);
        }) {}

  void operator()(const Tile &tile) const { invoke(closure, tile); }

private:
  const void *closure;
  void (*invoke)(const void *, const Tile &);
};

struct SweepDim {
  int axis;
  bool coupled; ///< Some stage depends on another at a distance along it.
  bool serial;  ///< It is reduced into an array, so threads must not share it out.
};

struct StageDim {
  Points points;
  Index low, high; ///< Slots beyond the rank's own that the stage computes too.
  bool clip;       ///< It keeps to the points that the axis has.
  Index lag;       ///< It runs this far behind the front. Lags may all be scaled up together.
  /// All but this many points beside an edge can run before anything on its other side.
  Index low_inset, high_inset;
};

/// The sides of a dimension at which a halo has work to do.
enum class Fill : std::uint8_t { none, neighbours, all_sides };

struct Launch {
  Kernel kernel;
  /// Nothing, or boxes of a begin and an end for each dimension: one to keep to, then the holes.
  Items<Index> bounds;
  /// Arrays with the kernel's dimensions that it touches. A transform fetches them ahead of it.
  Items<const Array *> streams = {};
};

/// Means its stages and halos in the order in which they were added.
class Sweep {
public:
  virtual ~Sweep() = default;

  /// `cost` is the work of a point, in additions.
  virtual void add_stage(Items<StageDim> dims, Index cost) = 0;
  virtual void add_halo(Halo &halo, Array &array, Items<const Array *> givens,
                        Items<Fill> fills) = 0;
  /// Collective. Takes a launch for each stage.
  virtual void run(Items<Launch> launches) = 0;
};

/// Owns a program's sweeps.
class Schedule {
public:
  explicit Schedule(Context &context);
  Schedule(const Schedule &) = delete;
  Schedule &operator=(const Schedule &) = delete;
  ~Schedule();

  /// `bytes` is what a point holds in all the sweep's full-size arrays.
  Sweep &declare_sweep(Text label, int layout, Items<SweepDim> dims, Index bytes, Site site);

private:
  struct State;
  State *state;
};

} // namespace fusion
