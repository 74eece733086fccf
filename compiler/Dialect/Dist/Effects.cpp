#include "Dialect/Dist/Effects.h"

namespace fusion::dist {
namespace {

/// Stands for the world outside: every op that the user can observe writes it.
const char world = 0;

} // namespace

const void *resourceOf(Value value) {
  auto buffer = value.getDefiningOp<BufferOp>();
  return buffer && buffer.getGroup() ? buffer.getGroupAttr().getAsOpaquePointer()
                                     : value.getAsOpaquePointer();
}

bool overlap(const DenseSet<const void *> &left, const DenseSet<const void *> &right) {
  if (left.size() > right.size())
    return overlap(right, left);
  return llvm::any_of(left, [&](const void *resource) { return right.contains(resource); });
}

bool isObservable(Operation *op) {
  return isa<SetOperatorOp, InvertOp>(op) ||
         (!isa<MemoryEffectOpInterface>(op) && op->getNumRegions() == 0);
}

bool isBarrier(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() ||
         isa<field::BreakUnlessOp, field::ProgressOp, field::DefineAxisOp, field::LoopOp>(op);
}

void Touched::addOwn(Operation *op) {
  for (Value operand : op->getOperands())
    if (isa<BufferType>(operand.getType()))
      (hasEffect<MemoryEffects::Write>(op, operand) ? written : read).insert(resourceOf(operand));
  if (auto load = dyn_cast<field::LoadOp>(op))
    read.insert(load.getStateAttr().getAsOpaquePointer());
  else if (auto store = dyn_cast<field::StoreOp>(op))
    written.insert(store.getStateAttr().getAsOpaquePointer());
  else if (isObservable(op))
    written.insert(&world);
}

bool Touched::conflictsWith(const Touched &other) const {
  return overlap(written, other.written) || overlap(written, other.read) ||
         overlap(read, other.written);
}

bool Effects::writes(Value buffer) const { return touched.written.contains(resourceOf(buffer)); }

bool Effects::touches(Value buffer) const {
  return writes(buffer) || touched.read.contains(resourceOf(buffer));
}

void Effects::add(Operation *op) {
  for (Value result : op->getResults())
    touched.written.insert(resourceOf(result));
  op->walk([&](Operation *inner) {
    touched.addOwn(inner);
    for (Value operand : inner->getOperands()) {
      if (!op->isAncestor(operand.getParentBlock()->getParentOp()))
        touched.read.insert(resourceOf(operand));
      if (auto view = operand.getDefiningOp<ViewOp>())
        for (Value behind : view->getOperands())
          touched.read.insert(resourceOf(behind));
    }
  });
}

void Effects::add(const Effects &other) {
  touched.read.insert_range(other.touched.read);
  touched.written.insert_range(other.touched.written);
}

} // namespace fusion::dist
