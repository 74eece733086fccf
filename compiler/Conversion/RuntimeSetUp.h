// Declares layouts, arrays, outputs, halos and sweeps to the runtime.
#pragma once

#include "Dialect/Dist/Axes.h"
#include "Dialect/Runtime/Calls.h"

namespace fusion {

/// Everything is declared once, straight after the `field.declarations`, so that stepping only
/// executes it. What stands among those is declared in place, as its axes come into being.
class RuntimeSetUp {
public:
  /// Gives the function its `context`, and declares all that `field.declarations` does not hold.
  RuntimeSetUp(ModuleOp module, func::FuncOp function);

  Value declareArray(dist::BufferOp buffer);
  Value declareHalo(dist::HaloOp halo);
  Value declareSweep(dist::SweepOp sweep);

  /// Calls a method of the context.
  Value call(OpBuilder &builder, Location loc, Type result, const Twine &method,
             ArrayRef<rt::Argument> arguments) const {
    return rt::createMethodCall(builder, loc, result, context, method, arguments);
  }

  rt::Argument axisNumbers(ArrayAttr names) const;

  const dist::Axes axes;
  Value context;
  DenseMap<Value, Value> arrays;        ///< For each buffer.
  DenseMap<StringAttr, size_t> outputs; ///< The number of each output's symbol.

private:
  OpBuilder builderFor(Operation *op) const;
  void declareOutputs(ModuleOp module);
  void addStage(OpBuilder &builder, Value plan, dist::StageOp stage) const;
  void addHalo(OpBuilder &builder, Value plan, dist::HaloOp halo);

  OpBuilder once;
  Value schedule;
};

rt::Argument pointsWord(bool half);
rt::Argument addressesOf(ValueRange buffers);

} // namespace fusion
