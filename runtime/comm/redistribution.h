// One plan for moving data from one set of boxes to another.
#pragma once

#include "comm/communicator.h"
#include "core/strided.h"
#include "fusion/context.h"

#include <memory>
#include <vector>

namespace fusion {

class Lanes;
struct Timer;

/// For each rank, the boxes that it holds or wants. Empty ones are ignored.
using Shares = std::vector<std::vector<Box>>;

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
  std::vector<Trade> sends, receives; ///< Each has a rank at most once.
};

/// The part of `rank` in filling every rank's `targets` from the `sources`. Both are in one space
/// of indices; a caller that stores them otherwise moves the boxes of its own side afterwards.
///
/// Two sources are disjoint, or the same box on different ranks. A rank then takes its own copy if
/// it has one, and the others spread over the holders. One rank's targets are disjoint. Points that
/// no source holds are left alone. The time is near linear in the number of boxes.
RedistributionPlan plan_redistribution(int dims, Element element, const Shares &sources,
                                       const Shares &targets, int rank);

/// What one rank trades with others, one way.
Traffic traffic_in(const RedistributionPlan &plan, std::span<const Trade> trades,
                   const Communicator &ranks);

/// What the report counts for one run, summed over the ranks: the bytes that change rank, and a
/// message for each pair of ranks and each `piece_bytes` between them. For grids of one box a rank
/// it does not visit every pair.
Traffic traffic_of(int dims, Element element, const Shares &sources, const Shares &targets,
                   Index piece_bytes = std::numeric_limits<Index>::max());

/// A plan, with the buffers and the strategy that carry it out. Its calls are collective.
class Exchange {
public:
  virtual ~Exchange() = default;

  /// Both memories are the exchange's until `finish`. Their strides are the same at every call.
  /// Several exchanges may be under way at once, if all ranks start them in the same order, and
  /// finish them in the same order.
  virtual void start(const View &target, const View &source) = 0;
  virtual void finish() = 0;
};

/// Collective over `ranks`, whose numbering the plan uses, and which must outlive the exchange.
/// `target` and `source` are memory with the strides of later calls: choosing a strategy may copy
/// some of the plan between them. Exchanges borrow their buffers only while they are under way, so
/// many small ones cost little. Those of one timer and about one size share a choice of strategy.
std::unique_ptr<Exchange> make_exchange(Context::State &run, Communicator &ranks,
                                        const RedistributionPlan &plan, const View &target,
                                        const View &source, Timer &timer);

/// The same for one part of a larger exchange, whose call and traffic the caller counts. It goes in
/// one round, so that all of it is under way between `start` and `finish`.
std::unique_ptr<Exchange> make_part_exchange(Context::State &run, const RedistributionPlan &plan,
                                             const View &target, const View &source, Timer &timer);

/// The same for the runtime's own purposes: by `shared`, with any strides, and not in the report.
std::unique_ptr<Exchange> make_unreported_exchange(Lanes &lanes, Communicator &ranks,
                                                   const RedistributionPlan &plan);

} // namespace fusion
