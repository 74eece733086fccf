// One plan for moving data from one set of boxes to another.
#pragma once

#include "comm/communicator.h"
#include "core/strided.h"

#include <memory>
#include <vector>

namespace fusion {

/// What goes between this rank and one rank, which may be itself: boxes, in an order that both
/// agree on. A box has the same shape on both sides, and each gives it in its own indices.
struct Trade {
  int rank;
  std::vector<Box> boxes;
};

/// All that one rank sends and receives. It needs no MPI, so `plan` counts the same bytes.
struct RedistributionPlan {
  int dims;
  Element element;
  std::vector<Trade> sends, receives;
};

/// A plan, with the buffers and the strategy that carry it out. Its calls are collective.
class Exchange {
public:
  virtual ~Exchange() = default;

  /// Both memories are the exchange's until `finish`. Their strides are the same at every call.
  /// Several exchanges may be under way at once, if all ranks start them in the same order.
  virtual void start(const View &target, const View &source) = 0;
  virtual void finish() = 0;
};

} // namespace fusion
