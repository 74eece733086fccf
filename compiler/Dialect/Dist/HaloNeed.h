// What must be true of a buffer's margins and walls for a read, and whether a fill makes it so.
#pragma once

#include "Dialect/Dist/Footprint.h"

namespace fusion::dist {

struct HaloNeed {
  SmallVector<int64_t, 4> low, high;
  SmallVector<bool, 4> ghosts;
  bool corners = false, walls = false;
  SmallVector<Value, 4> givens; ///< Empty unless walls or ghosts come into it.

  /// Nothing, for a buffer of this many axes.
  explicit HaloNeed(size_t rank) : low(rank), high(rank), ghosts(rank) {}
  explicit HaloNeed(HaloOp halo);
  HaloNeed(const Footprint &footprint, const Axes &axes);

  bool fills(size_t dim) const { return low[dim] > 0 || high[dim] > 0 || ghosts[dim]; }
  bool hasMargins() const;
  bool empty() const { return !walls && !hasMargins(); }
  void dropMargins();

  /// Whether the two can hold at once: they do not differ in the rules' values.
  bool agreesWith(const HaloNeed &other) const {
    return givens.empty() || other.givens.empty() || givens == other.givens;
  }
  bool coversMargins(const HaloNeed &other) const;
  /// Grows to hold another that it agrees with.
  void include(const HaloNeed &other);
  /// Ghosts count as filled to the full width of an axis. So where only one of this fill and what
  /// is valid already has them, this grows to fill them as widely as both.
  void joinGhostsOf(const HaloNeed &valid);
  /// Shrinks to what both hold.
  void meet(const HaloNeed &other);

  HaloOp create(OpBuilder &builder, Location loc, Value buffer) const;

  bool operator==(const HaloNeed &) const = default;
};

} // namespace fusion::dist
