// Which systems of a batch leave a constant free: those with one unknown, a row at every point, and
// rows that each sum to zero.
//
// Systems are told apart by the weights, not the terms: an axis whose coefficients are all zero
// couples nothing, so each of its points has a system, and perhaps a free constant, of its own.
#pragma once

#include "core/exact_sum.h"
#include "solve/entries.h"
#include "solve/points.h"

namespace fusion::solve {

/// A row takes no notice of a constant if it sums to this part of its size.
constexpr double null_tolerance = 1e-12;

/// The point of a system that is pinned, along each of its coupled axes.
enum class Spot : std::uint8_t { middle, first, last };

class Gauges {
public:
  /// No system is free until `find` says so.
  explicit Gauges(const System &system) : system(system) {}
  explicit Gauges(const Operator &op) : system(op.system) { find(op); }

  /// Collective. Ignores the pins, and keeps nothing that refers to the inputs. A wall or a mask
  /// that rules out every system spares it most rows.
  void find(const Operator &op);

  /// On any rank. The rest may be asked only if this is true.
  bool any() const { return is_any_free; }
  /// Whether the systems differ along a dimension of the unknown.
  bool is_batch(int dim) const { return !coupled[dim]; }
  /// Those that pass through this rank's box are numbered in the order of the unknown's array.
  Index systems() const { return std::ssize(free); }
  /// That of a point; only its indices along the batch matter, and this rank must own those.
  Index system_of(const Index *point) const;
  bool is_free(Index system_number) const { return free[system_number]; }
  /// How many points each system has, on all ranks together.
  Index points_in_each() const;

  /// Collective. One for each free system, where this rank owns its spot. Each doubles a diagonal
  /// entry, so a matrix stays as symmetric and as definite as it was.
  void make_pins(const Operator &op, Spot spot, std::vector<Pin> &pins) const;

  // These take arrays with the unknown's dimensions, and a number for each of `systems`.

  /// Collective. The value at each free system's spot, and zero for the others.
  void pick(const Array &array, Spot spot, std::vector<Number> &values) const;
  /// Collective. The language's `mean` over each free system, and zero for the others.
  void mean(const Array &array, std::vector<Number> &values) const;
  /// Takes from each free system its number, times `shape` if that is given.
  void subtract(Array &array, std::span<const Number> values, const Array *shape = nullptr) const;

private:
  static constexpr Index fewest_threaded_points = 1 << 16;

  const Unknown &unknown() const { return system.unknowns[0]; }
  void find_couplings(const Operator &op, const Entries &entries);
  /// This rank's points, but only the first of an axis along which all rows are alike. Their sums
  /// are alike only to rounding, so the same one must decide on any split.
  Box distinct_rows(const Operator &op) const;
  /// Collective. Looks at one row of each system, and of only one of those that are alike.
  bool may_have_free_system(const Operator &op, const Entries &entries) const;
  /// Collective. Rules out the systems with a point in the box that fails; says if any is left.
  template <class Test>
  bool sift(const Box &box, const Test &passes);
  /// This rank's points at the spots.
  Box spots(Spot spot) const;
  /// The ranks that share this one's systems, or null if it is alone.
  Communicator *sharers() const;
  /// Collective. Over those.
  void combine(void *values, Element element, Combiner combiner) const;
  /// A point's factor in the mean, along one dimension.
  double weight(int dim, Index index) const;
  /// Collective. As `mean`, with the same bits on any split.
  void mean_exactly(const Array &array, std::vector<Number> &values) const;

  const System &system;
  bool is_any_free = false;
  int rank = 0;
  Box owned{}, whole{};
  bool coupled[max_rank] = {};
  Index strides[max_rank] = {}; ///< From one system to the next; zero along a coupled dimension.
  std::vector<std::uint8_t> free;
  mutable std::vector<double> weights; ///< Of the mean, along the last dimension.
  mutable std::vector<Number> line_sums;
  mutable std::vector<ExactSum> exact_sums;
};

} // namespace fusion::solve
