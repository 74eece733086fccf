// Redistributions of whole arrays between layouts.
#pragma once

#include "comm/domain.h"
#include "comm/redistribution.h"
#include "fusion/exchange.h"

namespace fusion {

class ArrayRedistribution final : public Redistribution {
public:
  ArrayRedistribution(Array &target, Array &source, Reach reach, Timer &timer)
      : target(target), source(source), reach(reach), timer(timer) {}

  /// What one run sends, over all ranks. It needs only the layouts' grids.
  Traffic traffic(Domain &domain) const;
  /// Collective, once both arrays have memory. Later calls do nothing.
  void prepare(Context::State &state);
  void run() override;

  Array &target, &source;
  const Reach reach;
  Timer &timer;

private:
  Shares sources(Domain &domain) const;
  Shares targets(Domain &domain) const;

  std::unique_ptr<Exchange> exchange; ///< None if the arrays share their memory.
};

} // namespace fusion
