// Carries one unknown's values between its layout and the ranks that sweep them.
#pragma once

#include "solve/banded/buffer.h"
#include "solve/chains/schedule.h"
#include "solve/fetch.h"

namespace fusion::solve::chains {

/// Complex values at this rank's chains, for its box of velocity.
struct Rack {
  const Array *array;
  bool is_moved; ///< Its cells follow each other along the first axis of the cells.

  /// `own` counts the cells of this rank's chains.
  std::byte *cell(const Form &form, Index number, Index own) const;
};

/// Points with no row become rows of the identity, with a right side of zero. Calls are collective.
class Cargo {
public:
  Cargo(const Schedule &schedule, int unknown);
  /// What it takes from `Memory` on some rank.
  static Index forecast_bytes(const Schedule &schedule, int unknown, int rank);

  void set_up(const Operator &op);
  /// The weights of a diagonal that this unknown carries. They last until the next call.
  Rack fetch(const Operator &op, const Diagonal &diagonal);
  Rack fetch(const Array &right_side);
  /// Where the solution is to be written, until `deliver`. It may be where the right side is.
  Rack outbox(const Array &unknown) const;
  void deliver(const Array &unknown);

private:
  struct Way {
    std::unique_ptr<Exchange> exchange;
    Traffic sent;
  };

  static Array rack_of(const Schedule &schedule, int unknown, int rank);
  Way make_way(const Circle &circle, bool outwards) const;
  void run(const Way &way, const Array &target, const Array &source) const;
  Rack ship(const Array &source);
  /// Copies the points that have rows, between arrays of which one is complex.
  void copy_solved(const Array &target, const Array &source) const;

  const Schedule &schedule;
  const System &system;
  int number;
  bool is_staged; ///< Some points have no row, or it is real.
  Array stage, rack;
  banded::Buffer stage_buffer, rack_buffer;
  std::optional<LocalArray> mask;
  Way out, back;
};

} // namespace fusion::solve::chains
