// Carries an array to the ranks that solve its lines, and back.
#pragma once

#include "comm/redistribution.h"
#include "solve/banded/buffer.h"
#include "solve/banded/division.h"

namespace fusion::solve::banded {

/// Who owns a box of an array, and who needs it. It needs no MPI.
struct Demand {
  /// `returns` says that results go back the same way.
  Demand(Domain &domain, const Division &division, Array model, const Box &box, bool returns);

  /// Whether any rank must trade with another.
  bool moves = false;
  /// An array with no dimensions has one here, so that a rank can lack it.
  int dims;
  Shares owned, needed;
};

/// Its calls are collective. The arrays have the boxes of the model, and any strides.
class Shuttle {
public:
  Shuttle(const System &system, const Division &division, const Array &model, const Box &box,
          bool returns);

  /// Gives an array that holds what this rank needs: the source itself, or a copy.
  const Array *fetch(const Array *source);
  /// Where results for an array are to be written, until `deliver` takes them there.
  const Array *outbox(const Array *target) const { return there.exchange ? &copy : target; }
  void deliver(const Array &target);

private:
  struct Leg {
    std::unique_ptr<Exchange> exchange;
    Traffic sent;
  };

  Leg make_leg(int dims, const Shares &sources, const Shares &targets) const;
  void travel(const Leg &leg, const Array &target, const Array &source) const;

  const System &system;
  Array copy;
  Buffer buffer;
  Leg there, back;
};

} // namespace fusion::solve::banded
