#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Inlining.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Dist/TimeRoles.h"

namespace fusion::dist {

#define GEN_PASS_DEF_PLANBUFFERS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// A low and a high margin for each axis.
using Margins = SmallVector<int64_t, 8>;

class MarginPlan {
public:
  explicit MarginPlan(ModuleOp module) {
    Axes axes(module);
    SmallVector<Operation *> pairs;
    module.walk([&](Operation *op) {
      for (const Footprint &footprint : footprintsOf(op, axes))
        widen(footprint.operand->get(), storedDims(footprint.operand->get()), footprint.extents);
      if (auto buffer = dyn_cast<BufferOp>(op); buffer && buffer.getExtents())
        widen(buffer, storedDims(buffer), unpack(*buffer.getExtents()));
      else if (auto halo = dyn_cast<HaloOp>(op))
        widenFor(halo);
      else if (isa<SwapOp, RedistributeOp>(op))
        pairs.push_back(op);
    });
    equalise(pairs);
  }

  Margins &of(Value buffer) {
    return margins.try_emplace(buffer, 2 * storedDims(buffer).size()).first->second;
  }

private:
  /// Widens a buffer along those of `dims` that it has.
  void widen(Value buffer, ArrayRef<Dim> dims, ArrayRef<Extent> extents) {
    Margins &own = of(buffer);
    for (auto [position, dim] : llvm::enumerate(storedDims(buffer))) {
      const Extent &extent = extents[positionOf(dims, dim.axis)];
      own[2 * position] = std::max(own[2 * position], extent.low);
      own[2 * position + 1] = std::max(own[2 * position + 1], extent.high);
    }
  }

  void widenFor(HaloOp halo) {
    Extents extents;
    for (auto [low, high] : llvm::zip(halo.getLow(), halo.getHigh()))
      extents.push_back({low, high});
    for (Value buffer : halo->getOperands())
      widen(buffer, storedDims(halo.getBuffer()), extents);
  }

  void equalise(ArrayRef<Operation *> pairs) {
    for (bool changed = true; changed;) {
      changed = false;
      for (Operation *pair : pairs) {
        Margins widest = of(pair->getOperand(0));
        changed |= widest != of(pair->getOperand(1));
        for (auto [margin, other] : llvm::zip(widest, of(pair->getOperand(1))))
          margin = std::max(margin, other);
        of(pair->getOperand(0)) = widest;
        of(pair->getOperand(1)) = widest;
      }
    }
  }

  DenseMap<Value, Margins> margins;
};

/// The sweep, transform or slices that an op is part of, or else the op itself. What is deferred
/// may run at any point of its time loop, or straight after it.
Operation *statementOf(Operation *op) {
  bool isDeferred = false;
  for (Operation *outer = op; outer; outer = outer->getParentOp()) {
    isDeferred |= isa<LaterOp>(outer) || outer->hasAttr(deferredAttrName);
    if (auto loop = dyn_cast<field::LoopOp>(outer); isDeferred && loop && loop.getTime())
      return loop;
  }
  while (isa<StageOp>(op->getParentOp()) || holdsSteps(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

/// Numbers the ops, giving each the first and last number of all that it holds.
class Timeline {
public:
  explicit Timeline(Operation *root) { number(root); }

  /// From a buffer's first use to its last, or to the end of a loop that comes back for it. The
  /// stages of a sweep all run at once.
  std::array<int64_t, 2> lifetimeOf(Value buffer) const {
    auto users = llvm::map_to_vector(
        buffer.getUsers(), [](Operation *user) -> Operation * { return statementOf(user); });
    Operation *first = *llvm::min_element(
        users, [&](Operation *a, Operation *b) { return spans.at(a).first < spans.at(b).first; });
    int64_t last = 0;
    for (Operation *user : users) {
      Operation *loop = loopBetween(first, user);
      last = std::max(last, spans.at(loop ? loop : user).second);
    }
    return {spans.at(first).first, last};
  }

private:
  void number(Operation *op) {
    int64_t first = next++;
    if (!holdsSteps(op))
      for (Region &region : op->getRegions())
        for (Operation &inner : region.getOps())
          number(&inner);
    spans[op] = {first, next - 1};
  }

  int64_t next = 0;
  DenseMap<Operation *, std::pair<int64_t, int64_t>> spans;
};

/// Whether a buffer is filled once, by ranks that would all write the same, and then only read by
/// later statements, one of them in a loop. Its memory could not have served another for long.
bool isConstant(BufferOp buffer) {
  auto writers = llvm::filter_to_vector(buffer->getUsers(), [&](Operation *user) {
    return hasEffect<MemoryEffects::Write>(user, buffer);
  });
  if (writers.size() != 1 || !isa<WriteOp, ReadFileOp>(writers[0]) || buffer.getGroup())
    return false;
  auto write = dyn_cast<WriteOp>(writers[0]);
  Operation *filler = statementOf(writers[0]);
  if (isa<field::LoopOp>(filler) || (write && write.getMask()) ||
      filler->getBlock() != buffer->getBlock())
    return false;
  auto isLater = [&](Operation *user) {
    return user == writers[0] ||
           filler->isBeforeInBlock(filler->getBlock()->findAncestorOpInBlock(*user));
  };
  auto repeats = [&](Operation *user) { return loopBetween(buffer, user) != nullptr; };
  return llvm::all_of(buffer->getUsers(), isLater) && llvm::any_of(buffer->getUsers(), repeats);
}

/// Whether a state serves only the set-up. It still needs the zeros of memory that is new.
bool endsBeforeLoops(BufferOp buffer) {
  return llvm::none_of(buffer->getUsers(), [&](Operation *user) {
    return isa<SwapOp>(user) || loopBetween(buffer, user);
  });
}

struct PlanBuffers : impl::PlanBuffersBase<PlanBuffers> {
  void runOnOperation() override {
    MarginPlan margins(getOperation());
    Timeline timeline(getOperation());
    getOperation().walk([&](BufferOp buffer) {
      if (buffer->use_empty())
        return buffer.erase();
      buffer.setMargins(ArrayRef<int64_t>(margins.of(buffer)));
      if (storedDims(buffer).empty() || buffer.getStorage() == Storage::slab ||
          buffer->getParentOfType<field::DeclarationsOp>())
        return;
      if (isConstant(buffer))
        return buffer.setConstant(true);
      // A stage may load an index past an end, for a point that nothing needs. Zero is in range.
      if (buffer->hasAttr(steadyAttrName))
        return;
      if (buffer.getStorage() != Storage::state)
        buffer.setLifetime(ArrayRef<int64_t>(timeline.lifetimeOf(buffer)));
      else if (endsBeforeLoops(buffer))
        buffer.setLifetime(ArrayRef<int64_t>({0, timeline.lifetimeOf(buffer)[1]}));
    });
  }
};

} // namespace
} // namespace fusion::dist
