#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Gathering.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Dist/Probes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_MERGESTAGES
#include "Dialect/Dist/Passes.h.inc"

namespace {

bool haveSamePoints(StageOp left, StageOp right, const Axes &axes) {
  if (left.getDims() != right.getDims() || chosenLayout(left) != chosenLayout(right) ||
      !llvm::equal(left.getBounds(), right.getBounds()))
    return false;
  for (auto [dim, a, b] :
       llvm::zip(left.getDims(), unpack(left.getExtents()), unpack(right.getExtents())))
    if (a.low != b.low || a.high != b.high || axes.clips(dim, a) != axes.clips(dim, b))
      return false;
  return serialAxesOf(left) == serialAxesOf(right);
}

/// Whether `later` may be evaluated at each point straight after `earlier`.
bool canMerge(StageOp earlier, StageOp later) {
  for (Value output : outputsOf(earlier))
    if (readsElsewhere(later, output))
      return false;
  // Merging would cost the later stage its update in place, and a sweep fuses them as well.
  for (Value output : outputsOf(later))
    if (readsElsewhere(earlier, output) && !readsElsewhere(later, output))
      return false;
  return !needsAllOf(later, earlier) && !needDifferentGhosts(earlier, later);
}

/// Moves the work of `from` to the end of `into`, whose written values it then reads directly.
void merge(StageOp into, StageOp from) {
  Block &body = *into.getBody();
  Operation *firstOutput = &*llvm::find_if(body, llvm::IsaPred<WriteOp, AccumulateOp>);
  OpBuilder builder(firstOutput);
  DenseMap<Value, WriteOp> writes;
  for (auto write : body.getOps<WriteOp>())
    writes[write.getBuffer()] = write;
  auto select = [&](Value mask, Value chosen, Value other) {
    return field::createMap(builder, from.getLoc(), field::MapKind::select, {mask, chosen, other});
  };

  SmallVector<WriteOp> replaced;
  for (Operation &op : llvm::make_early_inc_range(*from.getBody())) {
    if (isa<WriteOp, AccumulateOp>(op))
      op.moveBefore(&body, body.end());
    else
      op.moveBefore(firstOutput);
    if (!isa<ReadOp, WriteOp>(op))
      continue;
    WriteOp earlier = writes.lookup(bufferOf(op.getOperand(0)));
    if (!earlier)
      continue;
    if (auto read = dyn_cast<ReadOp>(op)) {
      Value value = earlier.getValue();
      if (earlier.getMask())
        value = select(earlier.getMask(), value, read);
      read.getResult().replaceAllUsesExcept(value,
                                            earlier.getMask() ? value.getDefiningOp() : nullptr);
      continue;
    }
    auto write = cast<WriteOp>(op);
    if (Value mask = write.getMask()) {
      write.getValueMutable().set(select(mask, write.getValue(), earlier.getValue()));
      write.getMaskMutable().clear();
      if (earlier.getMask())
        write.getMaskMutable().assign(field::createMap(
            builder, from.getLoc(), field::MapKind::logical_or, {mask, earlier.getMask()}));
    }
    replaced.push_back(earlier);
  }
  for (WriteOp write : replaced)
    write.erase();

  Extents extents = unpack(into.getExtents());
  for (auto [extent, other] : llvm::zip(extents, unpack(from.getExtents())))
    extent.include(other);
  into.setExtentsAttr(pack(into.getContext(), extents));
  into.setExclusion(std::max(into.getExclusion(), from.getExclusion()));
  from.erase();
}

/// Removes the temporaries that nothing reads any more. A stage always keeps some other output.
void contract(StageOp stage) {
  for (auto read : llvm::make_early_inc_range(stage.getBody()->getOps<ReadOp>()))
    if (read->use_empty())
      read.erase();
  for (auto write : llvm::make_early_inc_range(stage.getBody()->getOps<WriteOp>())) {
    BufferOp buffer = bufferOf(write.getBuffer());
    if (buffer.getStorage() == Storage::state || !buffer->hasOneUse())
      continue;
    explain(write, "'" + buffer.getName() + "' stays in registers: its readers share its loop");
    write.erase();
    buffer.erase();
  }
}

/// A stage whose writes all wait on one scalar does not run at all when that is false.
void guardByBounds(StageOp stage) {
  auto last = dyn_cast<WriteOp>(stage.getBody()->back());
  Value guard = last ? last.getMask() : nullptr;
  if (!guard || guard.getParentBlock() == stage.getBody() ||
      !stage.getBody()->getOps<AccumulateOp>().empty() ||
      llvm::any_of(stage.getBody()->getOps<WriteOp>(),
                   [&](WriteOp write) { return write.getMask() != guard; }))
    return;
  OpBuilder builder(stage);
  Value lowest = createIndexConstant(builder, stage.getLoc(), -unbounded);
  Value highest = createIndexConstant(builder, stage.getLoc(), unbounded);
  SmallVector<Value> bounds(stage.getBounds());
  while (bounds.size() < 2 * stage.getAxes().size())
    bounds.append({lowest, highest});
  bounds[1] =
      field::createMap(builder, stage.getLoc(), field::MapKind::select, {guard, bounds[1], lowest});
  stage.getBoundsMutable().assign(bounds);
  stage.setExclusion(Exclusion::any);
  for (auto write : stage.getBody()->getOps<WriteOp>())
    write.getMaskMutable().clear();
}

/// The most outputs of one stage. More would exhaust the registers and the prefetchers.
constexpr size_t mostStages = 12;

struct MergeStages : impl::MergeStagesBase<MergeStages> {
  void runOnOperation() override {
    Axes axes(getOperation());
    const Probes probes(getOperation());
    auto joins = [&](ArrayRef<StageOp> run, StageOp stage) {
      return run.size() < mostStages && haveSamePoints(run.front(), stage, axes) &&
             !probes.separate(run.front(), stage) &&
             llvm::all_of(run, [&](StageOp earlier) { return canMerge(earlier, stage); });
    };
    auto fuse = [](ArrayRef<StageOp> run) {
      for (StageOp stage : run.drop_front())
        merge(run.front(), stage);
      if (run.size() > 1)
        contract(run.front());
      guardByBounds(run.front());
    };
    for (Block *block : statementBlocks(getOperation()))
      gatherStages(*block, joins, fuse);
  }
};

} // namespace
} // namespace fusion::dist
