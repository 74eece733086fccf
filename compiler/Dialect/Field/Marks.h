// The marks by which the front end shows where each statement begins and ends.
#pragma once

#include "Dialect/Field/Field.h"

#include "llvm/ADT/SetVector.h"

namespace fusion::field {

/// A mark is an unused constant, at the statement's location, with one of these attributes.
void markBeginning(OpBuilder &builder, Location loc);
void markEnd(OpBuilder &builder, Location loc);

/// One copy of a statement. A pipeline's statements have one for each call.
struct MarkedStatement {
  Operation *first, *last; ///< The marks.

  FileLineColLoc place() const { return cast<FileLineColLoc>(first->getLoc()); }
  /// What stands between the marks.
  llvm::iterator_range<Block::iterator> ops() const {
    return {std::next(first->getIterator()), last->getIterator()};
  }
  /// The op, if the statement gives a rate.
  RateOp rate() const { return dyn_cast<RateOp>(last->getPrevNode()); }
  /// The fields that it changes, or whose rate it gives.
  SetVector<StateOp> targets(const SymbolTable &symbols) const;
};

/// In the order of their beginnings.
SmallVector<MarkedStatement> markedStatements(ModuleOp module);

void eraseMarks(ModuleOp module);

/// The fields that an op of the front end, or any op in it, assigns to, evolves or solves for.
SetVector<StateOp> fieldsChangedBy(Operation *op, const SymbolTable &symbols);

} // namespace fusion::field
