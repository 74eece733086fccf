// Adds outputs to the front end's program, for the passes that watch it run.
#pragma once

#include "Dialect/Field/Transforms/FormulaBuilder.h"

namespace fusion::field {

struct RecordItem {
  std::string name;
  ArrayAttr order;
  Value value;
};

/// The name of a state's item. It has a dot, so that it is neither `time`, `step` nor a scale's.
std::string itemName(StateOp state);

class Recorder {
public:
  explicit Recorder(ModuleOp module)
      : symbols(module), entry(symbols.lookup<func::FuncOp>(entryName)) {}

  Value step(FormulaBuilder &builder) const;

  /// Declares a scalar that starts at zero.
  StateOp declareScalar(StringRef name, Type type);

  /// A state as `load` gave it, or else as it is now. What is stored on a Dirichlet wall is never
  /// read, and may differ between builds, so the item has 0 there.
  RecordItem itemOf(FormulaBuilder &builder, StateOp state, LoadOp load = {}) const;

  /// Declares an output, and makes a record of it at the builder's position.
  RecordOp record(FormulaBuilder &builder, StringRef file, ArrayRef<RecordItem> items);

  SymbolTable symbols;
  func::FuncOp entry;

private:
  Value clock(FormulaBuilder &builder, StringRef name, Type type) const;
};

} // namespace fusion::field
