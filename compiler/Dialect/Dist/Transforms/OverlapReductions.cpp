#include "Dialect/Dist/Axes.h"
#include "Dialect/Dist/Effects.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_OVERLAPREDUCTIONS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// How many ops to look past. It bounds compile time.
constexpr int horizon = 200;

bool haveSameRanks(CombineOp left, CombineOp right, const Axes &axes) {
  auto ranksOf = [&](CombineOp combine) {
    auto names = combine.getAxes().getAsRange<StringAttr>();
    std::set<const void *> split;
    for (StringAttr axis : names)
      if (axes.maySplit(axis, combine))
        split.insert(axis.getAsOpaquePointer());
    return std::pair(axes.layout(Dim{*names.begin()}, combine), split);
  };
  return ranksOf(left) == ranksOf(right);
}

/// The ops after `combine` that need neither its results nor anything that does.
SmallVector<Operation *> independentOf(CombineOp combine) {
  SmallVector<Operation *> independent;
  Effects waiting(combine);
  Operation *op = combine->getNextNode();
  for (int seen = 0; op && !isBarrier(op) && seen < horizon; op = op->getNextNode(), ++seen) {
    Effects effects(op);
    if (effects.conflictsWith(waiting))
      waiting.add(effects);
    else
      independent.push_back(op);
  }
  return independent;
}

/// Moves independent work before `combine`, as far as the last reduction that can join it.
void merge(CombineOp combine, const Axes &axes, DenseSet<Operation *> &gone) {
  SmallVector<Operation *> passed;
  Effects ofJoined;
  for (Operation *op : independentOf(combine)) {
    Effects effects(op);
    auto other = dyn_cast<CombineOp>(op);
    if (effects.conflictsWith(ofJoined)) {
      ofJoined.add(effects);
      continue;
    }
    if (!other || !haveSameRanks(combine, other, axes)) {
      passed.push_back(op);
      continue;
    }
    for (Operation *earlier : std::exchange(passed, {}))
      earlier->moveBefore(combine);
    ofJoined.add(effects);
    combine.getBuffersMutable().append(other.getBuffers());
    combine.setCombinersAttr(Builder(combine).getArrayAttr(llvm::to_vector(
        llvm::concat<const Attribute>(combine.getCombiners(), other.getCombiners()))));
    gone.insert(other);
    other.erase();
  }
}

void defer(CombineOp combine) {
  SmallVector<Operation *> work = independentOf(combine);
  auto *first = llvm::find_if(work, llvm::IsaPred<SweepOp, TransformOp, SlicesOp>);
  if (first == work.end())
    return;
  OpBuilder builder(combine->getNextNode());
  auto await = AwaitOp::create(builder, combine.getLoc(), combine.getBuffers());
  for (Operation *op : llvm::make_range(work.begin(), first + 1))
    op->moveBefore(await);
  combine.setDeferred(true);
}

struct OverlapReductions : impl::OverlapReductionsBase<OverlapReductions> {
  void runOnOperation() override {
    Axes axes(getOperation());
    SmallVector<CombineOp> combines;
    getOperation().walk([&](CombineOp combine) {
      if (!combine->getParentOfType<field::DeclarationsOp>())
        combines.push_back(combine);
    });
    DenseSet<Operation *> gone;
    for (CombineOp combine : combines)
      if (!gone.contains(combine))
        merge(combine, axes, gone);
    for (CombineOp combine : combines)
      if (!gone.contains(combine))
        defer(combine);
  }
};

} // namespace
} // namespace fusion::dist
