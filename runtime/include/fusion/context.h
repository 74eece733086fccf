// Everything that a running spec asks of the runtime.
#pragma once

#include "fusion/array.h"
#include "fusion/halo.h"

namespace fusion {

enum class AxisKind : std::uint8_t {
  periodic,
  nodes,
  cells,
  range,
  gauss_legendre,
  gauss_laguerre,
  gauss_hermite,
  modes,
  half_modes,
};

enum class Profile : std::uint8_t { coordinate, index, mode, weight, mean_weight };

/// A dataset with its dimension scales, for `read` at positions.
struct Table;

/// Interpolates linearly, wrapping or clamping at the ends. Any thread may call it.
double interpolate(const Table *table, Items<double> positions);
Complex interpolate_complex(const Table *table, Items<double> positions);

/// One item of an output: the array that it is recorded from, whose order is the file's.
struct OutputItem {
  Text name;
  const Array *array;
};

/// How an output's file stores its items.
struct Storage {
  bool single = false; ///< In single precision.
  Index stride = 1;    ///< Only every so many points along each axis, from the first.
  bool compress = false;
};

/// The state of one run on one rank. Calls are collective unless they only return a fact, and a
/// failure is thrown as `fusion::Error` on every rank at once.
///
/// A program first reads its params and defines its axes, then declares layouts, arrays and
/// outputs, calls `allocate`, declares its halos, and runs.
class Context {
public:
  struct State;
  explicit Context(State &state) : state(state) {}

  // Params: the user's value, or else the default.
  bool param(Text name, bool fallback);
  Index param(Text name, Index fallback);
  double param(Text name, double fallback);
  Text param(Text name, Text fallback);
  List param(Text name, List fallback);
  List make_list(Items<double> items);

  // Axes are numbered from 0 as they are defined.
  void define_axis(Text name, AxisKind kind, double a, double b, Index n, Site site);
  void define_axis(Text name, AxisKind kind, Index n, Site site);
  void define_modes(Text name, AxisKind kind, int base, Site site);
  void define_modes(Text name, AxisKind kind, int base, Index most, Site site);
  Index size(int axis) const;
  double spacing(int axis) const;
  double length(int axis) const;
  /// The number of points at a location.
  Index count(int axis, Points points) const;
  /// The coordinate of a point. A periodic axis wraps; other uniform axes go on past their ends.
  double coordinate(int axis, Points points, Index index) const;

  /// Layouts are numbered from 0 as they are declared. Each splits some of `axes`, the first by
  /// preference, over all the ranks.
  void declare_layout(Text name, Items<int> axes);
  /// This rank's slots along an axis; all of them if the layout does not split it.
  Interval slots(int layout, int axis) const;

  /// The array has no memory until the next `allocate`.
  Array &declare_array(Text name, Element element, int layout, Items<Dim> dims, Lifetime lifetime);
  /// The same memory, with its dimensions in the order of `axes`, for a checkpoint. Its last need
  /// not be contiguous. It is up to date after each call, and after `allocate`.
  Array &reordered(Array &array, Items<int> axes);
  /// Outputs are numbered from 0 as they are declared.
  void declare_output(Text name, Items<OutputItem> items, Site site);
  /// For an output that is yet to be declared.
  void set_storage(Text output, Storage storage);
  /// Names what checkpoints hold: fields, and parts of the clock, whose names have a dot. `steps`
  /// says whether the program has a time loop. With `--restart`, it finds the checkpoint.
  void declare_state(Items<OutputItem> items, bool steps, Site site);
  /// Gives memory to the arrays declared since the last call. The first call after the layouts
  /// are declared also splits them. It may also be called before, for replicated arrays.
  void allocate();
  /// `dims` has one entry for each dimension of `array`.
  Halo &declare_halo(const Array &array, Items<HaloDim> dims, HaloNeeds needs, Site site);

  /// Fills the whole window of an array of one dimension, wrapping on a periodic axis.
  void tabulate(Array &array, Profile profile);
  /// Fills the owned points from a dataset, or from a record of an output: by default the last.
  void read(Array &array, Text path, Text dataset, Site site);
  void read(Array &array, Text path, Text dataset, Index record, Site site);
  /// Positions are later given in the order of `scales`.
  const Table *open_table(Text path, Text dataset, Element element, Items<Text> scales, Site site);
  /// `record` chooses one, unless the dataset has a scale "record". The table is then good only
  /// until the next call with the same `holder`.
  const Table *open_table(Text path, Text dataset, Element element, Items<Text> scales,
                          Index record, int holder, Site site);

  /// Fills the window of `target` from `source` at one index along each of `axes`, which `target`
  /// lacks. Indices are in range. The other axes may be in any order, and `source` has at least
  /// the margins of `target` along them.
  void slice(Array &target, const Array &source, Items<int> axes, Items<Index> indices, Site site);
  /// As `slice`, but `target` has the dimensions of `source`, some `unsplit` and without margins.
  void gather(Array &target, const Array &source, Site site);
  /// Replaces the owned points by their running sum along an axis.
  void scan(Array &array, int axis, Site site);
  /// Sets the whole window, or every thread's partial, to the combiner's neutral value.
  void clear(Array &array, Combiner combiner);
  /// Exchanges the memory of two `forever` arrays of the same geometry.
  void swap(Array &a, Array &b);
  /// For `--debug`: fills the window, but for the owned points, with NaN (ints: a huge value).
  void poison(Array &array);

  /// Creates the output files. Nothing in `--out` is touched before this.
  void open_outputs();
  /// Appends the owned points of `arrays`, which are like those declared, as one record.
  void record(int output, Index step, double time, Items<const Array *> arrays);

  /// Whether the run goes on from a checkpoint.
  bool restarts() const;
  /// Fills the owned points from that checkpoint, if it holds something of this name.
  void restore(Array &array, Text name);
  /// To be called before each step and after the last, once the step's records have been made. Most
  /// calls cost nothing. If it gives true, `checkpoint` must follow.
  bool poll(Index step, bool last);
  /// Saves `arrays`, which are like those declared. It throws if the run must stop here.
  void checkpoint(Index step, double time, Items<const Array *> arrays);

  /// In a library: lends the fields to the host, and returns once that asks for something. From
  /// then on, `restore` tells what that is, and takes over what the host has written.
  void await_host(Index step, double time, Items<OutputItem> fields);

  void print(bool value);
  void print(Index value);
  void print(double value);
  void print(Complex value);
  void print(Text value);
  void end_line();
  /// Stops the run. Every rank calls it. A dry run goes on, if it skipped what was checked.
  void fail(Text message, Site site);
  /// Whether to look into a fault in a number that comes from arrays: so `alarm`, unless this is a
  /// dry run that skipped some.
  bool heeds(bool alarm);

  void begin_stepping();
  void progress(Index step, double time, double fraction);
  void end_stepping();

  /// Seconds on a steady clock.
  static double now();

  /// For the rest of the runtime; generated code cannot see into it.
  State &internals() const { return state; }

private:
  State &state;
};

/// For `--debug`: ends the program, on every rank, if the point is outside the array's window.
void check_bounds(const Array &array, Items<Index> point, Site site);

} // namespace fusion
