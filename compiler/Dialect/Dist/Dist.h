// The `dist` dialect: distributed buffers, the stages that compute them, and communication.
#pragma once

#include "Dialect/Field/Field.h"

#include "Dialect/Dist/Dist.dialect.h.inc"
#include "Dialect/Dist/Dist.enum.h.inc"
#define GET_ATTRDEF_CLASSES
#include "Dialect/Dist/Dist.attrdef.h.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/Dist/Dist.typedef.h.inc"
#define GET_OP_CLASSES
#include "Dialect/Dist/Dist.op.h.inc"

namespace fusion::dist {

using field::Dim;
using field::Dims;
using field::explain;
using field::Points;

/// A bound that no index reaches, and that leaves room to add to it.
constexpr int64_t unbounded = int64_t{1} << 60;

/// On an array op of the `field` dialect: its value is kept in a buffer, not inlined.
constexpr StringLiteral storedAttrName = "dist.stored";
/// On a `field.pick`: its indices are computed once, before any loop. Also on their buffers.
constexpr StringLiteral steadyAttrName = "dist.steady";
/// On a `dist.accumulate` of a sum to a scalar: its terms go to the runtime's exact accumulator.
constexpr StringLiteral exactAttrName = "dist.exact";

/// The axes of a buffer or view, in storage order.
inline ArrayRef<Dim> storedDims(Value buffer) {
  return cast<BufferType>(buffer.getType()).getDims();
}

/// Whether an element is a real or a complex number of single precision.
bool isSingle(Type element);
/// The same kind of number in double precision, as which a stage reads and writes it.
Type widened(Type element);

/// The buffer itself, or the one behind a view.
BufferOp bufferOf(Value bufferOrView);

/// The position of an axis in a list that has it.
unsigned positionOf(ArrayRef<Dim> dims, StringAttr axis);

ArrayAttr axisNames(Builder &builder, ArrayRef<Dim> dims);

Value createIndexConstant(OpBuilder &builder, Location loc, int64_t value);
Value createCount(OpBuilder &builder, Location loc, Dim dim);
Value createBuffer(OpBuilder &builder, Location loc, const Twine &name, Storage storage,
                   Type element, ArrayRef<Dim> dims);

/// An empty stage with no bounds.
StageOp createStage(OpBuilder &builder, Location loc, ArrayRef<Dim> dims, ArrayAttr extents);

/// Reads the current point of a buffer.
Value createReadHere(OpBuilder &builder, Location loc, Value buffer);

/// Makes a write unconditional: where its mask fails, it writes what the buffer holds already.
void unmask(WriteOp write);

/// Where to declare a buffer that `user` needs: beside it among the declarations, whose axes come
/// into being one by one, and otherwise straight after them.
OpBuilder declaringBuilder(Operation *user);

} // namespace fusion::dist
