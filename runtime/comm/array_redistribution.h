// Redistributions of whole arrays between layouts.
#pragma once

#include "comm/domain.h"
#include "comm/redistribution.h"
#include "fusion/exchange.h"

namespace fusion {

/// One of so many nearly equal parts.
Interval portion_of(Interval slots, int count, int part);

class ArrayRedistribution final : public Redistribution {
public:
  ArrayRedistribution(Array &target, Array &source, Reach reach, Timer &timer)
      : target(target), source(source), reach(reach), timer(timer) {}

  /// What one run sends, over all ranks. It needs only the layouts' grids.
  Traffic traffic(Domain &domain) const;
  /// Collective, once both arrays have memory. Later calls do nothing.
  void prepare(Context::State &state);
  void run() override;
  /// Collective. Runs it in parts, each an equal portion of every rank's slots of the source along
  /// an axis. `fill` computes one while the one before it travels.
  void run_in_parts(Context::State &state, int axis, int count,
                    const std::function<void(int part)> &fill);

  Array &target, &source;
  const Reach reach;
  Timer &timer;

private:
  Shares sources(Domain &domain) const;
  Shares targets(Domain &domain) const;

  std::unique_ptr<Exchange> exchange; ///< None if the arrays share their memory.
  std::vector<std::unique_ptr<Exchange>> parts;
  Traffic sent; ///< By this rank, in each run.
};

} // namespace fusion
