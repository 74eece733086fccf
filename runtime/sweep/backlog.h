// Tiles across time steps: holds back the sweeps of several steps, and then runs them as one.
//
// Their cores go first, in skewed tiles that stay in cache through all the steps. Then the rims
// follow in the program's order, each after its halos. So no point is computed twice, and the
// messages are those of single steps. What waits for a probe's values comes last.
//
// Where a tile holds whole rows, the margins at their ends are filled inside it, by one more stage.
// So those ends have no rims, which would cost a cache miss for every few points.
//
// Every rank holds back the same steps, since those end in collectives.
#pragma once

#include "sweep/precedence.h"
#include "sweep/stages.h"

#include <memory_resource>
#include <optional>

namespace fusion::sweep {

class Backlog {
public:
  explicit Backlog(Context &context);

  /// Collective. It stays closed if the arrays are too small to gain.
  void open(int layout, Items<int> axes, Index bytes, Items<const Array *> feeders);
  bool is_open() const { return !dims.empty(); }

  /// A copy of a feeder, which lasts until the backlog has run. Any other array stands for itself.
  const Array &steady(const Array &array);

  // These need it open.
  void add_stage(const Stages::Shape &shape, std::span<const Access> accesses, const Call &call);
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
    Timer *timer; ///< Or null.
  };

  template <class T>
  T *keep(const T *items, std::size_t count = 1);
  Kernel keep(const Kernel &kernel);
  /// Gives an array memory of its own, for its window.
  void house(Array &array);
  bool can_fill_by_rows(const HaloUse &use) const;
  void add_row_filler(const HaloUse &use);
  bool is_too_wide() const;
  void charge(double seconds) const;

  Context &context;
  const Tuning &tuning;
  Timer &shown; ///< Only in the timeline.
  int layout = 0;
  Index bytes = 0;
  std::vector<SweepDim> dims;
  std::vector<const Array *> feeders;
  Sizes parts{};               ///< Of each dimension, among the ranks.
  Sizes longest_lags{};        ///< Beyond these, the rims and seams would be too much of the work.
  double points = 0;           ///< Of a mean thread.
  bool has_whole_rows = false; ///< A tile may hold them.
  int shallow_runs = 0;        ///< How many in a row have held one step or less.

  struct Pending {
    Stages stages;
    Precedence precedence;
    std::vector<Entry> entries{};
    std::vector<HaloUse> halos{};
    std::vector<Kernel> followers{};
    OpenSides open{};
    std::array<bool, max_rank> is_open_anywhere{};
    bool fills_rows = false;       ///< Some halo has a stage that does, just before it.
    bool cannot_fill_rows = false; ///< Some other halo needs one, and cannot have it.
    Index steps = 0, cost = 0;

    bool goes_by_rows() const { return fills_rows && !cannot_fill_rows; }
  };
  Pending &pending();

  std::optional<Pending> held;
  std::pmr::monotonic_buffer_resource memory;
};

} // namespace fusion::sweep
