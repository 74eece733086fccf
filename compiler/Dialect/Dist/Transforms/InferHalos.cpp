#include "Dialect/Dist/Effects.h"
#include "Dialect/Dist/HaloNeed.h"
#include "Dialect/Dist/HaloOrder.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_INFERHALOS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// What is valid, for each buffer that has anything valid. Margins are valid for the walls that
/// the buffer has now.
using Facts = llvm::MapVector<Value, HaloNeed>;

void meet(Facts &facts, const Facts &other) {
  facts.remove_if([&](auto &entry) {
    const auto *found = other.find(entry.first);
    if (found != other.end())
      entry.second.meet(found->second);
    return found == other.end() || entry.second.empty();
  });
}

bool same(const Facts &left, const Facts &right) {
  return left.size() == right.size() && llvm::all_of(left, [&](const auto &entry) {
           const auto *found = right.find(entry.first);
           return found != right.end() && found->second == entry.second;
         });
}

/// Statements skip Dirichlet walls, so a write spoils only the margins, and whatever rules use it.
void noteWrite(Facts &facts, Value buffer) {
  if (auto *found = facts.find(buffer); found != facts.end())
    found->second.dropMargins();
  facts.remove_if([&](auto &entry) {
    return entry.second.empty() || llvm::is_contained(entry.second.givens, buffer);
  });
}

/// Copies in other layouts may share a buffer's memory, and so the ghosts and walls of its fills.
void forgetOtherCopies(Facts &facts, Value buffer) {
  if (IntegerAttr group = bufferOf(buffer).getGroupAttr(); group)
    facts.remove_if([&](auto &entry) {
      return entry.first != buffer && bufferOf(entry.first).getGroupAttr() == group;
    });
}

void noteSwap(Facts &facts, SwapOp swap) {
  Facts swapped;
  for (auto &[buffer, fact] : facts) {
    bool involved = llvm::is_contained(swap->getOperands(), buffer);
    Value other = buffer == swap.getLeft() ? swap.getRight() : swap.getLeft();
    swapped.insert({involved ? other : buffer, fact});
  }
  facts = std::move(swapped);
  forgetOtherCopies(facts, swap.getLeft());
}

/// After any number of swaps, a buffer is sure only of the walls that both twins have.
void noteAnySwaps(Facts &facts, SwapOp swap) {
  for (Value twin : swap->getOperands())
    noteWrite(facts, twin);
  const auto *left = facts.find(swap.getLeft()), *right = facts.find(swap.getRight());
  if (left == facts.end() || right == facts.end() || !(left->second == right->second))
    for (Value twin : swap->getOperands())
      facts.erase(twin);
}

class Inference {
public:
  Inference(ModuleOp module, bool optimize) : axes(module), optimize(optimize) {}

  void visit(Block &block, Facts &facts) {
    for (Operation &op : llvm::make_early_inc_range(block))
      visit(&op, facts);
  }

private:
  void visit(Operation *op, Facts &facts) {
    if (field::isLoop(op))
      return rehearsing ? assumeWorst(op, facts) : visitLoop(op, facts);
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      Facts otherwise = facts;
      visit(*branch.thenBlock(), facts);
      if (Block *block = branch.elseBlock())
        visit(*block, otherwise);
      return meet(facts, otherwise);
    }
    if (isa<SweepOp, field::DeclarationsOp>(op))
      return visit(op->getRegion(0).front(), facts);
    if (auto swap = dyn_cast<SwapOp>(op))
      return noteSwap(facts, swap);
    if (auto restore = dyn_cast<RestoreOp>(op))
      return visitRestore(restore, facts);
    if (isa<field::BreakUnlessOp>(op) && !rehearsing)
      atExit = facts;

    if (!optimize)
      facts.clear();
    llvm::MapVector<Value, HaloNeed> needs;
    for (const Footprint &footprint : footprintsOf(op, axes)) {
      HaloNeed need(footprint, axes);
      needs.try_emplace(bufferOf(footprint.operand->get()), need).first->second.include(need);
    }
    for (auto &[buffer, need] : needs)
      satisfy(buffer, need, OpBuilder(op), op->getLoc(), facts);
    noteWrites(op, facts);
  }

  /// A library's host may have written on the walls. Mending them here spares the calls that follow
  /// no write.
  void visitRestore(RestoreOp restore, Facts &facts) const {
    Value buffer = restore.getBuffer();
    noteWrite(facts, buffer);
    const auto *found = facts.find(buffer);
    if (found == facts.end())
      return;
    const HaloNeed walls = found->second;
    facts.erase(buffer);
    OpBuilder after(restore->getBlock(), std::next(restore->getIterator()));
    satisfy(buffer, walls, after, restore.getLoc(), facts);
  }

  static void noteWrites(Operation *op, Facts &facts) {
    op->walk([&](Operation *inner) {
      if (auto swap = dyn_cast<SwapOp>(inner))
        return noteAnySwaps(facts, swap);
      for (Value operand : inner->getOperands()) {
        if (!isa<BufferType>(operand.getType()) || !hasEffect<MemoryEffects::Write>(inner, operand))
          continue;
        noteWrite(facts, operand);
        if (isa<RedistributeOp>(inner))
          facts.erase(operand);
      }
    });
  }

  /// Fills whatever is needed and not valid.
  void satisfy(Value buffer, HaloNeed need, OpBuilder builder, Location loc, Facts &facts) const {
    if (need.empty())
      return;
    forgetOtherCopies(facts, buffer);
    HaloNeed &fact = facts.try_emplace(buffer, need.low.size()).first->second;
    if (!fact.agreesWith(need))
      fact = HaloNeed(need.low.size());
    bool newWalls = need.walls && !fact.walls;
    if (!newWalls && fact.coversMargins(need))
      return;
    // Two fills leave no corner between them, and new walls outdate the margins. A fill that
    // ignores the rules would put a neighbour's ghosts, which may be stale, in the corners.
    bool adds = !newWalls && !fact.corners && !need.corners;
    if (!adds && !newWalls)
      fact.dropMargins();
    if (adds)
      need.joinGhostsOf(fact);
    if (newWalls)
      fact = need;
    else
      fact.include(need);
    if (rehearsing)
      return;
    need.walls = newWalls;
    need.create(builder, loc, buffer);
  }

  /// The facts at the end of a loop's body, were these true at its start. It inserts nothing.
  Facts rehearse(Block &body, Facts facts) {
    rehearsing = true;
    visit(body, facts);
    rehearsing = false;
    return facts;
  }

  /// While rehearsing an outer loop, an inner one only spoils what it may change or refill.
  void assumeWorst(Operation *loop, Facts &facts) {
    noteWrites(loop, facts);
    loop->walk([&](Operation *op) {
      for (const Footprint &footprint : footprintsOf(op, axes)) {
        HaloNeed need(footprint, axes);
        forgetOtherCopies(facts, bufferOf(footprint.operand->get()));
        auto *found = facts.find(bufferOf(footprint.operand->get()));
        if (found == facts.end())
          continue;
        if (!found->second.coversMargins(need))
          found->second.dropMargins();
        if (found->second.empty() || !found->second.agreesWith(need) ||
            (need.walls && !found->second.walls))
          facts.erase(found);
      }
    });
  }

  void visitLoop(Operation *loop, Facts &facts) {
    Block &body = loop->getRegion(0).front();
    if (optimize)
      loop->walk([&](Operation *inner) {
        // A library enters its time loop at each call.
        if (auto steps = dyn_cast<field::LoopOp>(inner);
            inner == loop || (steps && steps.getTime()))
          fillWhatLasts(inner->getRegion(0).front(), loop, facts);
      });
    for (Facts before; !same(before, facts);) {
      before = facts;
      meet(facts, rehearse(body, facts));
    }
    Facts outer = atExit, inside = facts;
    visit(body, inside);
    // A rehearsal only guesses at inner loops, so it may have made fills that this pass did not.
    auto end =
        isa<scf::ForOp>(loop) ? OpBuilder::atBlockTerminator(&body) : OpBuilder::atBlockEnd(&body);
    for (auto &[buffer, fact] : facts)
      satisfy(buffer, fact, end, loop->getLoc(), inside);
    if (isa<field::LoopOp>(loop))
      facts = atExit;
    atExit = outer;
  }

  /// Fills, before a loop, what a body within it would fill, and the loop never spoil.
  void fillWhatLasts(Block &body, Operation *loop, Facts &facts) {
    // A field and its twins take turns, so each has its walls filled in a different pass.
    Facts lasting;
    for (int pass = 0; pass < 3; ++pass)
      lasting = rehearse(body, lasting);
    Effects effects(loop);
    for (auto &[buffer, fact] : lasting) {
      if (effects.writes(buffer))
        fact.dropMargins();
      if (llvm::none_of(fact.givens, [&](Value given) { return effects.writes(given); }))
        satisfy(buffer, fact, OpBuilder(loop), loop->getLoc(), facts);
    }
  }

  Axes axes;
  bool optimize;
  bool rehearsing = false;
  Facts atExit; ///< At the way out of the innermost loop.
};

struct InferHalos : impl::InferHalosBase<InferHalos> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    Inference inference(module, optimize);
    for (auto function : module.getOps<func::FuncOp>()) {
      Facts facts;
      inference.visit(function.front(), facts);
    }
    SmallVector<SweepOp> sweeps;
    module.walk([&](SweepOp sweep) { sweeps.push_back(sweep); });
    for (SweepOp sweep : sweeps)
      arrangeHalos(sweep, optimize || !llvm::hasSingleElement(sweep.getStages()));
    module.walk([](ViewOp view) {
      view.replaceAllUsesWith(view.getBuffer());
      view.erase();
    });
  }
};

} // namespace
} // namespace fusion::dist
