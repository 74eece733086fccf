// What goes into a marked statement and what comes out, as a capture and its replay both see it.
#pragma once

#include "Dialect/Field/Marks.h"
#include "Dialect/Field/Transforms/Recorder.h"

namespace fusion::field {

/// A state as the statement finds it, or as a frozen value that it reads found it.
struct StatementInput {
  StateOp state;
  /// How many statements and blocks that may change the state have run since; 0 if it is current.
  unsigned age = 0;
  SmallVector<LoadOp> earlierLoads; ///< Those before the statement.
  bool isUsedDirectly = false;      ///< The statement itself loads or changes it.

  std::string name() const;
};

/// A frozen value has ghost points, which no record can hold. So the inputs are the states from
/// which it is made.
struct StatementData {
  StatementData(const MarkedStatement &statement, const SymbolTable &symbols);

  SmallVector<Operation *> frozen; ///< The earlier loads and formulas that it needs, in order.
  SmallVector<StatementInput> inputs;
};

/// The states that an op may change at any moment while it runs.
DenseSet<StringAttr> statesChangedDuring(Operation *op, const SymbolTable &symbols);

/// Stores a rate in a state like its field, which it gives. That stays 0 where there is no rate.
StateOp storeRate(FormulaBuilder &builder, RateOp rate, SymbolTable &symbols);

/// The statement with this number, or nothing after an error.
std::optional<MarkedStatement> chooseStatement(ModuleOp module, unsigned number);

} // namespace fusion::field
