// Declares layouts, arrays, outputs, halos, sweeps and solvers to the runtime.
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
  /// Declares it, and gives the arguments of `Sweep::add_halo` and `Schedule::fill`.
  rt::Arguments useHalo(dist::HaloOp halo);
  Value declareSweep(dist::SweepOp sweep);
  Value declareSlices(dist::SlicesOp chain);
  Value declareTransform(dist::TransformOp transform);
  Value declareRelay(dist::RelayOp relay);
  Value declareRedistribution(dist::RedistributeOp move);
  Value declareReduction(dist::CombineOp combine);
  /// For a gather with indices, before any statement is lowered. It stands where they are known.
  Value declareFetch(dist::GatherOp gather);

  /// Calls a method of the context.
  Value call(OpBuilder &builder, Location loc, Type result, const Twine &method,
             ArrayRef<rt::Argument> arguments) const {
    return rt::createMethodCall(builder, loc, result, context, method, arguments);
  }

  rt::Argument axisNumbers(ArrayAttr names) const;
  /// A buffer with its axes in the order in which checkpoints hold it under a name.
  Value inCheckpointOrder(OpBuilder &builder, Value buffer, StringAttr name) const;

  const dist::Axes axes;
  Value context;
  DenseMap<Value, Value> arrays;        ///< For each buffer.
  DenseMap<StringAttr, size_t> outputs; ///< The number of each output's symbol.
  DenseMap<Attribute, Value> solvers;   ///< For each reference to a system.

  Value schedule;

private:
  OpBuilder builderFor(Operation *op) const;
  /// Declares something that the runtime must know of when it splits the layouts.
  Value declareEarly(Operation *op, StringRef type, ArrayRef<rt::Argument> arguments);
  void declareOutputs(ModuleOp module);
  void declareSolvers(func::FuncOp function);
  void addStage(OpBuilder &builder, Value plan, dist::StageOp stage) const;

  rt::Argument dimsOf(dist::BufferOp buffer) const;

  DenseMap<Attribute, ArrayAttr> checkpointOrders;
  OpBuilder once;
  Operation *allocation = nullptr;
  DenseMap<Operation *, Value> transforms;
};

rt::Argument elementWord(Type element);
rt::Argument pointsWord(bool half);
/// Those of the low and the high end. The rule may be null.
std::pair<rt::Argument, rt::Argument> ruleWords(field::RuleAttr rule);
rt::Argument addressesOf(ValueRange buffers);

} // namespace fusion
