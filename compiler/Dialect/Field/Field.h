// The `field` dialect: whole arrays as SSA values over named axes.
#pragma once

#include "Dialect/Field/Dims.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Field/Field.dialect.h.inc"
#include "Dialect/Field/Field.enum.h.inc"
#define GET_ATTRDEF_CLASSES
#include "Dialect/Field/Field.attrdef.h.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/Field/Field.typedef.h.inc"
#define GET_OP_CLASSES
#include "Dialect/Field/Field.op.h.inc"

namespace fusion::field {

/// The names of the function that holds the program, of the clock's states, and of the output whose
/// records are checkpoints.
constexpr StringLiteral entryName = "fusion.simulate";
constexpr StringLiteral timeName = "fusion.t";
constexpr StringLiteral stepName = "fusion.step";
constexpr StringLiteral checkpointName = "fusion.checkpoint";
/// The output at whose record a library waits for its host.
constexpr StringLiteral hostName = "fusion.host";

/// On a `set_operator`: its coefficients serve only the next solve, and each line can be solved by
/// itself.
constexpr StringLiteral byLinesAttrName = "fusion.by_lines";

/// The syntax of a list of axes: `, x, y half, z either`.
ParseResult parseDims(AsmParser &parser, Dims &dims);
void printDims(AsmPrinter &printer, ArrayRef<Dim> dims);

/// The element type that `kind` gives for operands of these element types, or null if it does not
/// take them. `convert` has no answer here, since its result is chosen freely.
Type mapResultElement(MapKind kind, TypeRange elements);

/// A `field.map` with its result type inferred. The operands must fit.
Value createMap(OpBuilder &builder, Location loc, MapKind kind, ValueRange inputs);

/// Widens a value's elements, unless they have that type already.
Value createConvert(OpBuilder &builder, Location loc, Value input, Type element);

inline bool isLoop(Operation *op) { return isa<LoopOp, scf::ForOp>(op); }

/// The states that an op itself changes: that of a store, or the unknowns of a `field.invert`.
SmallVector<StringAttr, 1> statesStoredBy(Operation *op);

/// The axis of a system that `Solver::solve_lines` of the runtime can take, and that has other axes
/// and prefers `banded`; or else null.
StringAttr tridiagonalAxisOf(SystemOp system);

/// Whether the module has the attribute `fusion.explain`.
bool isExplained(Operation *op);

/// Tells `fusionc explain` of a decision.
void explain(Operation *op, const Twine &decision);

} // namespace fusion::field
