// Hides the points with no row from a method that solves at all points inside the walls.
#pragma once

#include "solve/banded/arrangement.h"
#include "solve/banded/buffer.h"

namespace fusion::solve::banded {

/// The mask of one unknown. Rows that it leaves out become those of the identity, with a right side
/// of zero. Its calls need no other rank, and do nothing if all points have rows.
class Mask {
public:
  Mask(const Arrangement &arrangement, int unknown);

  static bool is_needed(const Arrangement &arrangement, int unknown);

  void set_up(const Operator &op);
  /// Booleans, in the unknown's layout, or null.
  const Array *rows() const { return needed ? &solved : nullptr; }

  /// Gives a right side that is zero where there is no row.
  const Array *screen(const Array *right_side);
  /// Where results for the unknown are to be written, until `deliver` takes those with rows there.
  const Array *outbox(const Array *unknown) const { return needed ? &stage : unknown; }
  void deliver(const Array &unknown) const;

private:
  void house(const Operator &op);

  const Arrangement &arrangement;
  int number;
  bool needed;
  Array solved{}, stage{};
  Buffer solved_buffer, stage_buffer;
};

/// An array in an unknown's layout with some of its dimensions, and no memory.
Array reduced_share(const System &system, const Unknown &unknown,
                    const std::function<bool(int axis)> &keeps);

} // namespace fusion::solve::banded
