// The closures that the runtime is given to run on its tiles, slabs and slices.
#pragma once

#include "Conversion/RuntimeSetUp.h"

namespace fusion {

class Launches {
public:
  /// Closures are put at the builder's place.
  Launches(const RuntimeSetUp &setUp, ImplicitLocOpBuilder &builder) : setUp(setUp), b(builder) {}

  /// The runtime's `Launch` for a stage, whose closure it moves out, or for a step along lines.
  rt::Argument of(Operation *step);

  DenseSet<Value> feeders; ///< Of the current time loop.

private:
  rt::Argument ofStage(dist::StageOp stage);
  rt::Argument alongLines(Operation *step);
  void keepOrigins(rt::ClosureOp closure);

  const RuntimeSetUp &setUp;
  ImplicitLocOpBuilder &b;
};

} // namespace fusion
