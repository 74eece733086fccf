#include "Dialect/Runtime/Passes.h"

namespace fusion::rt {

#define GEN_PASS_DEF_NARROWARITHMETIC
#include "Dialect/Runtime/Passes.h.inc"

namespace {

/// Whether an op can take reals of single precision in place of those of double.
bool hasSingleForm(Operation *op) {
  if (auto call = dyn_cast<CallOp>(op))
    return call.getCallee().starts_with("elementary::");
  return isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
         !isa<arith::ExtFOp, arith::TruncFOp>(op) &&
         llvm::all_of(op->getOperandTypes(),
                      [](Type type) { return type.isF64() || type.isInteger(1); }) &&
         !op->getResult(0).getType().isInteger(64);
}

/// The ops on the ways from single loads, or from masks, to single stores, in order.
SmallVector<Operation *> betweenSingles(func::FuncOp kernel) {
  SetVector<Operation *> after;
  kernel.walk([&](Operation *op) {
    auto isAfter = [&](Value operand) { return after.contains(operand.getDefiningOp()); };
    if (isa<arith::ExtFOp>(op) || (isa<LoadOp>(op) && op->getResult(0).getType().isInteger(1)) ||
        llvm::any_of(op->getOperands(), isAfter))
      after.insert(op);
  });
  SetVector<Operation *> before;
  for (Operation *op : llvm::reverse(after)) {
    auto isBefore = [&](Operation *user) {
      return isa<arith::TruncFOp>(user) || before.contains(user);
    };
    if (hasSingleForm(op) && llvm::any_of(op->getUsers(), isBefore))
      before.insert(op);
  }
  return llvm::to_vector(llvm::reverse(before));
}

Value narrowed(OpBuilder &builder, Location loc, Value value) {
  if (auto widened = value.getDefiningOp<arith::ExtFOp>())
    return widened.getIn();
  return arith::TruncFOp::create(builder, loc, builder.getF32Type(), value);
}

void narrow(Operation *op) {
  OpBuilder builder(op);
  Location loc = builder.getUnknownLoc();
  for (OpOperand &operand : op->getOpOperands())
    if (operand.get().getType().isF64())
      operand.set(narrowed(builder, loc, operand.get()));
  Value result = op->getResult(0);
  if (!result.getType().isF64())
    return;
  result.setType(builder.getF32Type());
  builder.setInsertionPointAfter(op);
  auto widened = arith::ExtFOp::create(builder, loc, builder.getF64Type(), result);
  result.replaceAllUsesExcept(widened, widened);
}

struct NarrowArithmetic : impl::NarrowArithmeticBase<NarrowArithmetic> {
  void runOnOperation() override {
    for (auto kernel : getOperation().getOps<func::FuncOp>())
      for (Operation *op : betweenSingles(kernel))
        narrow(op);
    getOperation().walk([](arith::TruncFOp rounding) {
      if (auto widened = rounding.getIn().getDefiningOp<arith::ExtFOp>())
        rounding.replaceAllUsesWith(widened.getIn());
    });
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::rt
