#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_DOUBLEBUFFER
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// What two buffers must have in common to swap.
using Shape = std::tuple<Type, Attribute, Attribute>;

Shape shapeOf(BufferOp field) { return {field.getType(), field.getRules(), chosenLayout(field)}; }

/// The buffer of which a write is a plain copy, or null.
Value copiedBy(WriteOp write) {
  auto read = write.getValue().getDefiningOp<ReadOp>();
  return read && read.isHere() && !write.getMask() ? bufferOf(read.getBuffer()) : Value();
}

/// Time levels that move on: `older = field` and `next = ...` in one stage, then `field = next`.
struct Rotation {
  WriteOp keeps, computes, advances;
  BufferOp older, field;
};

bool coversAlike(StageOp a, StageOp b) {
  return a.getExclusion() == Exclusion::walls && b.getExclusion() == Exclusion::walls &&
         a.getHalf() == b.getHalf() && a.getExtents() == b.getExtents() &&
         llvm::equal(a.getBounds(), b.getBounds());
}

bool canSwap(BufferOp older, BufferOp field) {
  return older.getStorage() == Storage::state && field.getStorage() == Storage::state &&
         older != field && !older.getGroup() && !field.getGroup() &&
         shapeOf(older) == shapeOf(field);
}

WriteOp writeOf(StageOp stage, Value buffer) {
  for (auto write : stage.getBody()->getOps<WriteOp>())
    if (write.getBuffer() == buffer)
      return write;
  return nullptr;
}

/// No two have a write in common.
SmallVector<Rotation> rotationsOf(StageOp stage) {
  SmallVector<Rotation> rotations;
  auto later = dyn_cast_or_null<StageOp>(stage->getNextNode());
  if (!later || !coversAlike(stage, later))
    return rotations;
  DenseSet<Value> taken;
  for (auto keeps : stage.getBody()->getOps<WriteOp>()) {
    Value field = copiedBy(keeps), older = keeps.getBuffer();
    WriteOp advances = field ? writeOf(later, field) : nullptr;
    Value next = advances ? copiedBy(advances) : nullptr;
    WriteOp computes = next ? writeOf(stage, next) : nullptr;
    auto isInTheWay = [&](ReadOp read) { return bufferOf(read.getBuffer()).getResult() == field; };
    if (computes && !computes.getMask() && !copiedBy(computes) &&
        canSwap(bufferOf(older), bufferOf(field)) && !writeOf(stage, field) &&
        !readsElsewhere(stage, older) && !readsElsewhere(stage, next) &&
        llvm::none_of(later.getBody()->getOps<ReadOp>(), isInTheWay) && !taken.contains(field) &&
        taken.insert(next).second && taken.insert(field).second)
      rotations.push_back({keeps, computes, advances, bufferOf(older), bufferOf(field)});
  }
  return rotations;
}

class Twins {
public:
  explicit Twins(ModuleOp module) : axes(module) {}

  /// Sinking a swap to the end of the sweep renames the buffers of the stages that it passes.
  void rewrite(SweepOp sweep) {
    holders.clear();
    OpBuilder after(sweep.getContext());
    after.setInsertionPointAfter(sweep);
    SmallVector<std::pair<Value, Value>> swaps;
    // A pick reaches any distance, so no lag makes it safe to overwrite what it reads.
    DenseSet<Value> picked;
    auto exchange = [&](Value field, Value other) {
      Value old = holderOf(field);
      holders[field] = holderOf(other);
      holders[other] = old;
      if (!swaps.empty() && swaps.back() == std::pair(field, other))
        swaps.pop_back();
      else
        swaps.emplace_back(field, other);
    };
    for (StageOp stage : llvm::to_vector(sweep.getStages())) {
      if (stage.getBody()->empty()) {
        stage.erase();
        continue;
      }
      const SmallVector<Rotation> rotations = rotationsOf(stage);
      SmallVector<std::pair<WriteOp, BufferOp>> updates;
      for (auto write : stage.getBody()->getOps<WriteOp>())
        if (readsElsewhere(stage, write.getBuffer()))
          updates.emplace_back(write, bufferOf(write.getBuffer()));
      rename(stage);
      for (auto read : stage.getBody()->getOps<ReadOp>())
        if (!read.getPicked().empty())
          picked.insert(bufferOf(read.getBuffer()));
      DenseMap<Shape, size_t> taken;
      for (auto [write, field] : updates) {
        Value twin;
        while (!twin || picked.contains(holderOf(twin)))
          twin = twinOf(field, taken[shapeOf(field)]++, sweep);
        redirect(stage, write, holderOf(twin));
        exchange(field, twin);
        explain(write, "'" + field.getName() + "' is not updated in place, since its other " +
                           "points are read: it is written to a second buffer, and the two swap");
      }
      for (Rotation rotation : rotations) {
        rotate(rotation);
        exchange(rotation.field, rotation.older);
      }
    }
    for (auto [field, twin] : swaps)
      SwapOp::create(after, sweep.getLoc(), field, twin);
  }

private:
  /// The buffer whose memory holds this one's values until the sweep ends.
  Value holderOf(Value buffer) { return holders.lookup_or(buffer, buffer); }

  Value twinOf(BufferOp field, size_t number, SweepOp user) {
    SmallVector<Value> &known = twins[shapeOf(field)];
    if (number == known.size()) {
      auto twin = cast<BufferOp>(declaringBuilder(user).clone(*field));
      twin.setName((field.getName() + ".twin").str());
      twin.removeGroupAttr();
      known.push_back(twin);
    }
    return known[number];
  }

  void rename(StageOp stage) {
    for (Operation &op : *stage.getBody()) {
      if (!isa<ReadOp, WriteOp>(op))
        continue;
      Value buffer = bufferOf(op.getOperand(0)), holder = holderOf(buffer);
      if (holder == buffer)
        continue;
      if (auto view = op.getOperand(0).getDefiningOp<ViewOp>()) {
        OpBuilder builder = declaringBuilder(stage);
        holder = ViewOp::create(builder, view.getLoc(), holder.getType(), holder, view.getGivens());
      }
      op.setOperand(0, holder);
    }
  }

  /// Puts the new level where the oldest was, for the two to swap.
  static void rotate(Rotation rotation) {
    explain(rotation.keeps, "'" + rotation.older.getName() + "' and '" + rotation.field.getName() +
                                "' are time levels: they swap, and nothing is copied");
    rotation.keeps.getValueMutable().set(rotation.computes.getValue());
    Operation *read = rotation.advances.getValue().getDefiningOp();
    rotation.advances.erase();
    if (read->use_empty())
      read->erase();
    if (Value next = rotation.computes.getBuffer();
        next.hasOneUse() && bufferOf(next).getStorage() != Storage::state)
      rotation.computes.erase();
  }

  void redirect(StageOp stage, WriteOp write, Value twin) {
    Value old = write.getBuffer();
    unmask(write);
    write.getBufferMutable().set(twin);
    if (stage.getExclusion() == Exclusion::walls)
      return;
    // The rim keeps its values: a stage over everything, with the update's box as its hole.
    Location loc = write.getLoc();
    Dims dims = stage.getDims();
    OpBuilder builder(stage->getParentOp());
    SmallVector<Value> bounds;
    for (Dim dim : dims) {
      auto [low, high] = axes.dirichletWalls(dim, bufferOf(old).getRules());
      Value end = field::createMap(
          builder, loc, field::MapKind::sub,
          {createCount(builder, loc, dim), createIndexConstant(builder, loc, high)});
      bounds.append({createIndexConstant(builder, loc, low), end});
    }
    llvm::append_range(bounds, stage.getBounds());
    builder.setInsertionPointAfter(stage);
    StageOp carry = createStage(builder, loc, dims, pack(stage.getContext(), axes.own(dims)));
    carry.getBoundsMutable().assign(bounds);
    copyLayout(stage, carry);
    carry.setExclusion(Exclusion::any);
    builder.setInsertionPointToStart(carry.getBody());
    WriteOp::create(builder, loc, twin, createReadHere(builder, loc, old), nullptr, false);
  }

  Axes axes;
  DenseMap<Shape, SmallVector<Value>> twins;
  DenseMap<Value, Value> holders;
};

struct DoubleBuffer : impl::DoubleBufferBase<DoubleBuffer> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      Twins twins(getOperation());
      SmallVector<SweepOp> sweeps;
      function.walk([&](SweepOp sweep) { sweeps.push_back(sweep); });
      for (SweepOp sweep : sweeps)
        twins.rewrite(sweep);
    }
  }
};

} // namespace
} // namespace fusion::dist
