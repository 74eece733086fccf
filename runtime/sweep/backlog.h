// Tiles across time steps: holds back the sweeps of several steps, and then runs them as one.
//
// Their cores go first, in skewed tiles that stay in cache through all the steps. Then the rims
// follow in the program's order, each after its halos. So no point is computed twice, and the
// messages are those of single steps. What waits for a probe's values comes last.
//
// Every rank holds back the same steps, since those end in collectives.
#pragma once

#include "sweep/precedence.h"
#include "sweep/stages.h"

#include <memory_resource>
#include <optional>

namespace fusion::sweep {

struct HaloUse {
  Halo *halo;
  Array *array;
  std::vector<const Array *> givens;
  std::vector<Fill> fills;
  std::size_t stages_before;
  bool in_flight = false;
};

class Backlog {
public:
  Backlog(Context &context, const Tuning &tuning) : context(context), tuning(tuning) {}

  /// Collective. It stays closed if the arrays are too small to gain.
  void open(int layout, Items<int> axes, Index bytes, Items<const Array *> feeders);
  bool is_open() const { return !dims.empty(); }

  /// A copy of a feeder, which lasts until the backlog has run. Any other array stands for itself.
  const Array &steady(const Array &array);

  // These need it open.
  void add_stage(const Stages::Shape &shape, std::span<const Access> accesses, const Call &call,
                 int timer);
  void add_halo(const HaloUse &use);
  void add_slice(Array &target, const Array &source, Items<int> axes, Items<Index> indices,
                 Site site);
  void add_follower(const Kernel &work);

  /// Collective. Runs the backlog if it is deep enough.
  void end_step();
  /// Collective.
  void run();

private:
  struct Entry {
    Call call;
    Index cost;
    int timer; ///< Or -1.
  };

  template <class T>
  T *keep(const T *items, std::size_t count = 1);
  Kernel keep(const Kernel &kernel);
  /// Gives an array memory of its own, for its window.
  void house(Array &array);
  bool is_too_wide() const;
  void charge(double seconds) const;

  Context &context;
  Tuning tuning;
  int layout = 0;
  Index bytes = 0;
  std::vector<SweepDim> dims;
  std::vector<const Array *> feeders;
  Sizes parts{};        ///< Of each dimension, among the ranks.
  Sizes longest_lags{}; ///< Beyond these, the rims and seams would be too much of the work.
  double points = 0;    ///< Of a mean thread.
  int shallow_runs = 0; ///< How many in a row have held one step or less.

  struct Pending {
    Stages stages;
    Precedence precedence;
    std::vector<Entry> entries{};
    std::vector<HaloUse> halos{};
    std::vector<Kernel> followers{};
    OpenSides open{};
    std::array<bool, max_rank> is_open_anywhere{};
    Index steps = 0, cost = 0;
  };
  Pending &pending();

  std::optional<Pending> held;
  std::pmr::monotonic_buffer_resource memory;
};

} // namespace fusion::sweep
