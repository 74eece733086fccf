#include "Dialect/Dist/TimeRoles.h"

#include "Dialect/Dist/Footprint.h"

namespace fusion::dist {
namespace {

const char *const needsAll = " needs whole arrays in every step";

bool steersLoop(Operation *op) {
  return isa<field::PollOp, field::ProgressOp, field::BreakUnlessOp>(op) ||
         op->hasTrait<OpTrait::IsTerminator>();
}

void note(Touched &touched, Operation *root) {
  root->walk([&](Operation *op) {
    if (!steersLoop(op))
      touched.addOwn(op);
  });
}

size_t rankOf(SweepOp sweep) { return sweep.getFirstStage().getAxes().size(); }

std::string describe(Operation *op) {
  op->walk([&](AccumulateOp reduction) { op = reduction; });
  const StringRef what =
      llvm::TypeSwitch<Operation *, StringRef>(op)
          .Case([](AccumulateOp) { return "reduction"; })
          .Case<TransformOp, RelayOp, MultiplierOp>([](auto) { return "transform"; })
          .Case<InvertOp, SetOperatorOp>([](auto) { return "solve"; })
          .Case<SliceOp, GatherOp>([](auto) { return "pick"; })
          .Case([](RecordOp) { return "output"; })
          .Default(StringRef("statement"));
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return llvm::formatv("the {0} at line {1}", what, place ? place.getLine() : 0);
}

} // namespace

TimeRoles::TimeRoles(field::LoopOp loop) : loop(loop) {
  findSweeps();
  if (sweeps.empty()) {
    reason = "no stencil in it has two or more axes";
    loop.walk([&](SweepOp sweep) {
      if (rankOf(sweep) >= 2)
        reason = describe(sweep) + needsAll;
    });
    return;
  }
  const bool hasFeedback = !assign(true);
  if (hasFeedback)
    assign(false);
  for (auto [op, role] : roles)
    if (role == TimeRole::barrier && !isa<scf::IfOp>(op) && !op->getParentOfType<scf::IfOp>()) {
      reason = describe(op) +
               (hasFeedback && isProbe(op) ? " decides what the next steps do" : needsAll);
      return;
    }
}

int64_t TimeRoles::bytes() const {
  DenseSet<Value> seen;
  int64_t total = 0;
  for (Operation *sweep : sweeps)
    sweep->walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (auto type = dyn_cast<BufferType>(operand.getType());
            type && type.getDims().size() >= rankOf(first) && seen.insert(operand).second)
          total += bytesOf(type.getElement());
    });
  loop->walk([&](SwapOp swap) {
    if (seen.contains(swap.getLeft()) != seen.contains(swap.getRight()))
      total += bytesOf(swap.getLeft().getType().getElement());
  });
  return total;
}

/// Tiles cannot order a pick, and cannot keep the order of a sum.
bool TimeRoles::suits(SweepOp sweep, const Touched &inLoop) const {
  const Dims dims = sweep.getFirstStage().getDims();
  const auto check = [&](Operation *op) {
    auto read = dyn_cast<ReadOp>(op);
    auto halo = dyn_cast<HaloOp>(op);
    const bool changes = read && inLoop.written.contains(resourceOf(read.getBuffer()));
    const auto isForeign = [&](Dim dim) { return !field::pointsAlong(dims, dim.axis); };
    return isa<AccumulateOp, InterpolateOp, LocateOp>(op) ||
                   (changes && !read.getPicked().empty()) ||
                   (halo && llvm::any_of(storedDims(halo.getBuffer()), isForeign))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return dims.size() >= 2 && !sweep.walk(check).wasInterrupted();
}

void TimeRoles::findSweeps() {
  Touched inLoop;
  note(inLoop, loop);
  SmallVector<SweepOp> candidates;
  loop.walk([&](SweepOp sweep) {
    if (!suits(sweep, inLoop))
      return;
    candidates.push_back(sweep);
    if (!first || rankOf(sweep) > rankOf(first))
      first = sweep;
  });
  for (SweepOp sweep : candidates)
    if (sweep.getFirstStage().getAxes() == first.getFirstStage().getAxes() &&
        chosenLayout(sweep) == chosenLayout(first)) {
      sweeps.insert(sweep);
      note(ofSweeps, sweep);
    }
  // The memory that they write goes wherever a swap takes it.
  for (size_t known = 0; known != ofSweeps.written.size();) {
    known = ofSweeps.written.size();
    loop.walk([&](SwapOp swap) {
      if (ofSweeps.written.contains(resourceOf(swap.getLeft())) ||
          ofSweeps.written.contains(resourceOf(swap.getRight())))
        note(ofSweeps, swap);
    });
  }
  loop.walk([&](HaloOp halo) {
    if (!isa<SweepOp>(halo->getParentOp()) && isTiled(halo.getBuffer())) {
      halos.insert(halo);
      note(ofSweeps, halo);
    }
  });
}

bool TimeRoles::isTiled(Value buffer) const {
  return (ofSweeps.written.contains(resourceOf(buffer)) ||
          ofSweeps.read.contains(resourceOf(buffer))) &&
         storedDims(buffer).size() == rankOf(first) && !bufferOf(buffer).getGroup() &&
         bufferOf(buffer).getUnsplit().empty();
}

bool TimeRoles::isProbe(Operation *op) const {
  auto slice = dyn_cast<SliceOp>(op);
  return slice && isTiled(slice.getSource()) &&
         ofSweeps.written.contains(resourceOf(slice.getSource()));
}

bool TimeRoles::assign(bool withProbes) {
  openBlocks.clear();
  roles.clear();
  fed.clear();
  visit(*loop.getBody(), withProbes);
  return findFollowers();
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the spec's blocks.
void TimeRoles::visit(Block &block, bool withProbes) {
  openBlocks.push_back(&block);
  const auto isDeferred = [&](Operation *op) {
    return sweeps.contains(op) || halos.contains(op) || (withProbes && isProbe(op));
  };
  for (Operation &op : block) {
    if (isDeferred(&op)) {
      roles[&op] = isa<SliceOp>(op) ? TimeRole::probe : TimeRole::tiled;
    } else if (op.walk([&](Operation *inner) {
                   return isDeferred(inner) ? WalkResult::interrupt() : WalkResult::advance();
                 }).wasInterrupted()) {
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          visit(inner, withProbes);
    } else {
      roles[&op] = roleOf(&op);
    }
  }
}

/// Followers are told from free ops afterwards.
TimeRole TimeRoles::roleOf(Operation *op) {
  Touched own;
  note(own, op);
  if (overlap(own.read, ofSweeps.written) || overlap(own.written, ofSweeps.written))
    return isa<SwapOp>(op) ? TimeRole::free : TimeRole::barrier;
  SmallVector<Value> feeds;
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (isa<BufferType>(operand.getType()) && hasEffect<MemoryEffects::Write>(inner, operand) &&
          ofSweeps.read.contains(resourceOf(operand)))
        feeds.push_back(operand);
  });
  if (llvm::any_of(feeds, [&](Value buffer) {
        return storedDims(buffer).size() >= rankOf(first) || bufferOf(buffer).getGroup();
      }))
    return TimeRole::barrier;
  fed.insert_range(feeds);
  return TimeRole::free;
}

bool TimeRoles::findFollowers() {
  Touched ofFollowers;
  llvm::MapVector<Operation *, Touched> undecided;
  for (auto [op, role] : roles)
    if (role == TimeRole::probe)
      ofFollowers.written.insert(resourceOf(cast<SliceOp>(op).getTarget()));
    else if (role == TimeRole::free)
      note(undecided[op], op);
  const auto takesFromFollower = [&](Operation *root) {
    const auto check = [&](Operation *op) {
      return llvm::any_of(
                 op->getOperands(),
                 [&](Value value) { return of(value.getDefiningOp()) == TimeRole::follower; })
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    };
    return root->walk(check).wasInterrupted();
  };
  for (bool grew = true; std::exchange(grew, false);)
    for (auto &[op, own] : undecided)
      if (of(op) == TimeRole::free && (own.conflictsWith(ofFollowers) || takesFromFollower(op))) {
        roles[op] = TimeRole::follower;
        note(ofFollowers, op);
        grew = true;
      }

  for (auto [op, role] : roles) {
    if (role != TimeRole::follower)
      continue;
    const auto follows = [&](Operation *user) {
      Operation *root = user;
      while (root != loop && !roles.contains(root))
        root = root->getParentOp();
      // A branch catches up only once it has been taken.
      return of(root) == TimeRole::follower ||
             (of(root) == TimeRole::barrier && !(root == user && isa<scf::IfOp>(user)) &&
              !isa<scf::YieldOp>(user));
    };
    if (steersLoop(op) || !llvm::all_of(op->getResultTypes(), field::isScalar) ||
        !llvm::all_of(op->getUsers(), follows))
      return false;
  }
  return !ofFollowers.conflictsWith(ofSweeps);
}

} // namespace fusion::dist
