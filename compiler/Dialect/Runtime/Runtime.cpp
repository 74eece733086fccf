// The dialect's registration, its generated code, and its ops' effects and verifiers.
#include "Dialect/Runtime/Runtime.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"

#include "Dialect/Runtime/Runtime.dialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "Dialect/Runtime/Runtime.attrdef.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "Dialect/Runtime/Runtime.typedef.cpp.inc"
#define GET_OP_CLASSES
#include "Dialect/Runtime/Runtime.op.cpp.inc"

namespace fusion::rt {

void RuntimeDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/Runtime/Runtime.attrdef.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "Dialect/Runtime/Runtime.typedef.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Runtime/Runtime.op.cpp.inc"
      >();
}

using EffectList = SmallVectorImpl<MemoryEffects::EffectInstance>;

void CallOp::getEffects(EffectList &effects) {
  if (getPure())
    return;
  effects.emplace_back(MemoryEffects::Read::get());
  effects.emplace_back(MemoryEffects::Write::get());
}

Speculation::Speculatability CallOp::getSpeculatability() {
  return getPure() ? Speculation::Speculatable : Speculation::NotSpeculatable;
}

void LoadOp::getEffects(EffectList &effects) {
  if (getPointer().getType().getWritable())
    effects.emplace_back(MemoryEffects::Read::get());
}

/// A kernel is never called on an empty box, so each of its loops runs.
Speculation::Speculatability LoadOp::getSpeculatability() { return Speculation::Speculatable; }

LogicalResult CallOp::verify() {
  size_t needed = getMethod() ? 1 : 0;
  getArguments().walk([&](OperandAttr a) { needed = std::max<size_t>(needed, a.getNumber() + 1); },
                      [&](AddressAttr a) { needed = std::max<size_t>(needed, a.getNumber() + 1); });
  if (needed != getInputs().size())
    return emitOpError("must use exactly the operands that it has");
  return success();
}

static bool isPartOf(Type value, PointerType pointer) {
  auto complex = dyn_cast<ComplexType>(pointer.getElement());
  return getElementTypeOrSelf(value) == (complex ? complex.getElementType() : pointer.getElement());
}

LogicalResult LoadOp::verify() {
  PointerType pointer = getPointer().getType();
  if (!isPartOf(getType(), pointer) || (getImaginary() && !isa<ComplexType>(pointer.getElement())))
    return emitOpError("must give an element or one of its parts");
  return success();
}

LogicalResult StoreOp::verify() {
  PointerType pointer = getPointer().getType();
  if (!pointer.getWritable())
    return emitOpError("needs a writable pointer");
  if (getParts().size() != (isa<ComplexType>(pointer.getElement()) ? 2U : 1U) ||
      !llvm::all_of(getParts().getTypes(), [&](Type part) { return isPartOf(part, pointer); }))
    return emitOpError("needs each part of an element");
  return success();
}

Location named(const Twine &name, Location loc) {
  return NameLoc::get(StringAttr::get(loc.getContext(), name), loc);
}

void eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumResults() > 0 && isOpTriviallyDead(op))
      op->erase();
  });
}

} // namespace fusion::rt
