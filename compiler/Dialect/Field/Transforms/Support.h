// Small queries and edits that several passes share.
#pragma once

#include "Dialect/Field/Field.h"

namespace fusion::field {

/// The value of a constant bool (0 or 1) or int.
std::optional<int64_t> constantInteger(Value value);
std::optional<double> constantReal(Value value);

/// What a value was before it was widened or broadcast.
Value narrowest(Value value);

/// The value of any constant with no imaginary part, even one that was widened or broadcast.
std::optional<double> realLiteral(Value value);

/// The `field.map` of that kind which gives a value, or null.
MapOp mapOfKind(Value value, MapKind kind);

/// Whether a map multiplies, divides or negates.
bool isProduct(MapOp map);

/// The addition or subtraction that gives a value, or null.
MapOp sumOf(Value value);

/// The operands of a tree of `logical_and`, each once.
SmallVector<Value> andTerms(Value condition);

/// Whether a term is an `interior` of constant widths. Nothing outside it is even evaluated.
bool isGuard(Value term);

/// The entry for an axis that `dims` is known to have.
Dim dimAlong(ArrayRef<Dim> dims, StringAttr axis);

/// The axes after a shift along one of them.
Dims shiftedDims(ArrayRef<Dim> dims, StringAttr axis, int64_t halves);

/// Whether the first and last points lie on the walls.
bool touchesWalls(Dim dim, const SymbolTable &symbols);

/// Whether an op only computes a value from its operands. Loads do not.
bool isFormula(Operation *op);

/// Whether this is an `scf.if` that changes no state: it records, prints, checks or sets up a
/// solver.
bool onlyReports(Operation *op);

/// The ops inside `root`, each before those that it holds and those that use it.
SmallVector<Operation *> opsInOrder(Operation *root);

/// The names of the states that are stored inside `root`.
DenseSet<StringAttr> statesStoredIn(Operation *root);

/// A state like the field, which all that ask for this suffix share.
StateOp scratchLike(StateOp field, StringRef suffix, SymbolTable &symbols);

/// Gives `to` the name of the `let` that `from` gives, unless it has one.
void inheritName(Operation *from, Value to);

/// Replaces and erases an op that has one result.
void replaceOp(Operation *op, Value value);

/// Erases the formulas and loads that nothing uses, and control flow with nothing in it.
void eraseDeadOps(Operation *root);

} // namespace fusion::field
