#include "Dialect/Dist/Copies.h"

#include "llvm/ADT/EquivalenceClasses.h"

#include <bit>

namespace fusion::dist {
namespace {

/// How many times a loop is taken to run.
constexpr double passes = 32;

bool isControl(Operation *op) {
  return isa<func::FuncOp, field::LoopOp, scf::ForOp, scf::IfOp>(op);
}

/// Whether some points keep their values. Dirichlet walls do not count: halos write those.
bool isPartial(WriteOp write) {
  return write.getMask() || write->getParentOfType<StageOp>().getExclusion() != Exclusion::walls;
}

int64_t firstOf(const LayoutSet &layouts) { return std::countr_zero(layouts.to_ullong()); }

class Follower {
public:
  Follower(const Copies &copies, Copies::LayoutOf layoutOf, Copies::Move move, Copies::Use use)
      : copies(copies), layoutOf(layoutOf), move(move), use(use) {}

  void visit(Block &block, double weight) {
    for (Operation *op : copies.opsIn(block)) {
      if (isa<field::BreakUnlessOp>(op))
        atExit = current;
      else if (auto branch = dyn_cast<scf::IfOp>(op))
        visitBranches(branch, weight / 2);
      else if (isControl(op))
        visitLoop(op, weight);
      else
        visitStatement(op, weight);
    }
  }

private:
  /// An array that is absent has never been written: if it is a field, all its copies are zero.
  using State = llvm::MapVector<Value, LayoutSet>;

  static OpBuilder::InsertPoint before(Operation *op) {
    return {op->getBlock(), op->getIterator()};
  }
  static OpBuilder::InsertPoint endOf(Block &block) {
    return block.mightHaveTerminator() ? before(block.getTerminator())
                                       : OpBuilder::InsertPoint(&block, block.end());
  }
  static bool isField(Value buffer) { return bufferOf(buffer).getStorage() == Storage::state; }
  static LayoutSet within(const State &state, Value buffer) {
    return state.contains(buffer) ? state.lookup(buffer) : LayoutSet().set();
  }

  void require(State &state, Value buffer, int64_t layout, OpBuilder::InsertPoint place,
               double weight) const {
    auto *found = state.find(buffer);
    if (found == state.end() || found->second[layout])
      return;
    move(buffer, firstOf(found->second), layout, place, weight);
    found->second.set(layout);
  }

  void visitStatement(Operation *op, double weight) {
    int64_t layout = 0;
    for (const Access &access : copies.accessesOf(op)) {
      if (access.owner)
        layout = layoutOf(access.owner);
      else if (LayoutSet known = within(current, access.buffer); access.operand)
        layout = known[access.home] ? access.home : firstOf(known);
      if (access.reads)
        require(current, access.buffer, layout, before(op), weight);
      use(op, access, layout, weight);
    }
    for (const Access &access : copies.accessesOf(op))
      if (access.writes)
        current[access.buffer] = LayoutSet().set(layoutOf(access.owner));
  }

  /// If the branches leave no copy in common, those that moved the array move it back.
  void visitBranches(scf::IfOp branch, double weight) {
    const State entry = current;
    visit(*branch.thenBlock(), weight);
    State taken = std::exchange(current, entry);
    if (branch.elseBlock())
      visit(*branch.elseBlock(), weight);
    for (const Access &access : copies.accessesOf(branch)) {
      Value buffer = access.buffer;
      if (!taken.contains(buffer) && !current.contains(buffer))
        continue;
      if ((within(taken, buffer) & within(current, buffer)).none()) {
        int64_t common = firstOf(within(current, buffer));
        require(taken, buffer, common, endOf(*branch.thenBlock()), weight);
      }
      const LayoutSet both = within(taken, buffer) & within(current, buffer);
      current[buffer] = both;
    }
  }

  /// At the head of a loop a field is where the last pass left it, and what the loop only reads is
  /// wherever it is read.
  void visitLoop(Operation *loop, double weight) {
    State head;
    DenseSet<Value> written;
    for (const Access &access : copies.accessesOf(loop)) {
      if (!access.owner)
        continue;
      if (access.writes) {
        written.insert(access.buffer);
        head[access.buffer].reset();
      }
      // A read in a branch may be too rare to be worth a copy in every pass.
      if (access.writes || !written.contains(access.buffer) || isUnconditional(access.owner, loop))
        head[access.buffer].set(layoutOf(access.owner));
    }
    head.remove_if(
        [&](auto &entry) { return written.contains(entry.first) && !isField(entry.first); });
    requireAll(head, before(loop), weight);
    for (auto &[buffer, layouts] : head)
      if (written.contains(buffer))
        current[buffer] = layouts;

    const State entry = current, outer = std::exchange(atExit, current);
    Block &body = loop->getRegion(0).front();
    visit(body, weight * passes);
    requireAll(head, endOf(body), weight * passes);
    current = isa<field::LoopOp>(loop) ? atExit : entry;
    atExit = outer;
  }

  static bool isUnconditional(Operation *op, Operation *loop) {
    do
      op = op->getParentOp();
    while (!isControl(op));
    return op == loop;
  }

  void requireAll(const State &needed, OpBuilder::InsertPoint place, double weight) {
    for (const auto &[buffer, layouts] : needed)
      for (LayoutSet rest = layouts; rest.any(); rest.reset(firstOf(rest)))
        require(current, buffer, firstOf(rest), place, weight);
  }

  const Copies &copies;
  Copies::LayoutOf layoutOf;
  Copies::Move move;
  Copies::Use use;
  State current, atExit;
};

} // namespace

Copies::Copies(func::FuncOp function, const Axes &axes) : function(function) {
  gather(function, axes);
  function.walk([&](field::BreakUnlessOp exit) { addExit(exit); });
}

void Copies::gather(Operation *op, const Axes &axes) {
  Operation *owner = isa<StageOp>(op->getParentOp()) ? op->getParentOp() : op;
  auto note = [&](Value buffer, OpOperand *operand, bool reads, bool writes) {
    ArrayRef<Dim> dims = storedDims(buffer);
    if (!dims.empty() && !axes.choices(dims[0].axis).empty() &&
        bufferOf(buffer).getStorage() != Storage::slab)
      add({op, buffer, operand, isa<RecordOp>(op) ? nullptr : owner,
           axes.layout(dims, buffer.getDefiningOp()), reads, writes});
  };
  for (OpOperand &use : op->getOpOperands()) {
    Value operand = use.get();
    if (!isa<BufferType>(operand.getType()) || isa<ViewOp>(op))
      continue;
    auto write = dyn_cast<WriteOp>(op);
    note(bufferOf(operand), &use,
         isa<RecordOp>(op) || hasEffect<MemoryEffects::Read>(op, operand) ||
             (write && isPartial(write)),
         hasEffect<MemoryEffects::Write>(op, operand));
    if (auto view = operand.getDefiningOp<ViewOp>())
      for (Value given : view.getGivens())
        note(given, nullptr, true, false);
  }
  if (!isa<field::DeclarationsOp>(op))
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        gather(&inner, axes);
}

void Copies::add(const Access &access) {
  for (Operation *op = access.op; op != function->getParentOp(); op = op->getParentOp()) {
    auto [span, isNew] = spans.try_emplace(op, accesses.size(), 0);
    ++span->second.second;
    if (isNew)
      blocks[op->getBlock()].push_back(op);
  }
  accesses.push_back(access);
}

void Copies::addExit(Operation *exit) {
  auto found = blocks.find(exit->getBlock());
  if (found == blocks.end())
    return;
  SmallVector<Operation *> &ops = found->second;
  ops.insert(llvm::partition_point(ops, [&](Operation *op) { return op->isBeforeInBlock(exit); }),
             exit);
}

SmallVector<Copies, 0> Copies::parts() const {
  // Where any copy of a field will do, its rules' values follow the one that is taken.
  llvm::EquivalenceClasses<const void *> ties;
  for (auto [number, access] : llvm::enumerate(accesses)) {
    const bool follows = number > 0 && !access.owner && !access.operand;
    ties.unionSets(access.buffer.getAsOpaquePointer(),
                   accesses[number - follows].buffer.getAsOpaquePointer());
  }
  DenseMap<const void *, size_t> numbers;
  SmallVector<Copies, 0> parts;
  for (const Access &access : accesses) {
    auto [number, isNew] =
        numbers.try_emplace(ties.getLeaderValue(access.buffer.getAsOpaquePointer()), parts.size());
    if (isNew)
      parts.push_back(Copies(function));
    parts[number->second].add(access);
  }
  func::FuncOp(function).walk([&](field::BreakUnlessOp exit) {
    for (Copies &part : parts)
      part.addExit(exit);
  });
  return parts;
}

ArrayRef<Operation *> Copies::opsIn(Block &block) const {
  auto found = blocks.find(&block);
  return found == blocks.end() ? ArrayRef<Operation *>() : found->second;
}

ArrayRef<Access> Copies::accessesOf(Operation *op) const {
  auto [first, count] = spans.lookup(op);
  return ArrayRef(accesses).slice(first, count);
}

void Copies::follow(LayoutOf layoutOf, Move move, Use use) const {
  Follower(*this, layoutOf, move, use).visit(func::FuncOp(function).front(), 1);
}

} // namespace fusion::dist
