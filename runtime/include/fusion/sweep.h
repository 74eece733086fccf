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
        }),
        size(sizeof closure) {}

  void operator()(const Tile &tile) const { invoke(closure, tile); }

  std::size_t bytes() const { return size; }
  /// For a closure that holds only numbers, pointers and references.
  Kernel copied_to(void *room) const {
    Kernel copy = *this;
    copy.closure = __builtin_memcpy(room, closure, size);
    return copy;
  }

private:
  const void *closure;
  void (*invoke)(const void *, const Tile &);
  std::size_t size;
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

/// What a stage does at each point.
struct Work {
  Index cost;  ///< In additions.
  Index flops; ///< A division or a library function counts as one.
  Index bytes; ///< The least that it adds to the sweep's traffic with memory.
  bool reduces;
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

  virtual void add_stage(Items<StageDim> dims, Work work) = 0;
  virtual void add_halo(Halo &halo, Array &array, Items<const Array *> givens,
                        Items<Fill> fills) = 0;
  /// Collective. Takes a launch for each stage.
  virtual void run(Items<Launch> launches) = 0;

  /// For `defer`: the last stage reads an array that is not a constant, between a least
  /// and a greatest offset along each dimension. With no offsets, it writes the array.
  virtual void add_access(const Array &array, Items<Index> offsets) = 0;
  /// Like `run`, but the work may wait until the schedule catches up. So the closures hold their
  /// scalars and their arrays' origins by value.
  virtual void defer(Items<Launch> launches) = 0;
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

  /// Collective. From now on, sweeps over these axes may be deferred, and tiled across time steps.
  /// The program may change the `feeders` meanwhile, which are smaller arrays that they read.
  void tile_time(int layout, Items<int> axes, Index bytes, Items<const Array *> feeders);
  /// A feeder as it is now, for a deferred closure.
  const Array &steady(const Array &feeder);
  /// `Halo::fill`, in its place among the deferred sweeps.
  void fill(Halo &halo, Array &array, Items<const Array *> givens, Items<Fill> fills);
  /// `Context::slice`, in its place among the deferred sweeps. Only work that is `later` sees it.
  void slice(Array &target, const Array &source, Items<int> axes, Items<Index> indices, Site site);
  /// Runs a closure, which ignores its tile, after the slices and closures before it.
  void later(Kernel work);
  /// Collective. Catches up, if enough has been deferred.
  void end_step();
  /// Collective. Does all that has been deferred.
  void catch_up();

private:
  struct State;
  State *state;
};

} // namespace fusion
