#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Inlining.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Field/UserName.h"

namespace fusion::dist {

#define GEN_PASS_DEF_CHOOSESTORAGE
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// What writing a temporary and reading it back costs, in additions a point.
constexpr int64_t trafficCost = 32;
/// What a value with fewer axes than its user must cost to get a loop of its own.
constexpr int64_t smallLoopCost = 3;
/// With so many axes, a value is too large to keep for a whole loop just to save a few additions.
constexpr size_t largeRank = 3;
/// The most copies of one value to inline, however cheap it is. It bounds the size of the code.
constexpr size_t mostCopies = 256;

/// What inlining a value brings with it, were none of its operands kept.
struct Summary {
  SmallVector<StringAttr, 2> states; ///< The states that it reads.
  int64_t cost = 0;                  ///< Of the work that has all its axes, in the same loop.
  bool dear = false;                 ///< That work includes a division or a library call.
  SmallVector<Value, 2> streams;     ///< Up to two full-size arrays that it reads.
};

/// An op whose stage evaluates a value, and where.
struct Use {
  Operation *root;
  Offsets offsets;
  size_t rank; ///< Of that stage.

  bool operator<(const Use &other) const {
    return std::tie(root, offsets) < std::tie(other.root, other.offsets);
  }
};

bool isLeaf(Operation *op) { return isa<field::LoadOp, field::BoundaryOp>(op); }

class Chooser {
public:
  Chooser(ModuleOp module, bool optimize) : axes(module), symbols(module), optimize(optimize) {
    module.walk([&](Operation *op) {
      positions[op] = ops.size();
      ops.push_back(op);
      for (StringAttr state : field::statesStoredBy(op))
        stores[state].push_back(positions[op]);
      if (isInlinable(op, axes))
        summarise(op);
    });
  }

  /// Users are decided first, since that tells where their operands are evaluated.
  void run() {
    for (Operation *op : llvm::reverse(ops)) {
      if (!isInlinable(op, axes)) {
        useOperandsAsRoot(op);
        continue;
      }
      std::set<Use> &own = uses[op];
      if (own.empty() && !op->hasAttr(storedAttrName))
        continue;
      if (op->hasAttr(storedAttrName) || mustKeep(op, own) || (optimize && worthKeeping(op, own))) {
        op->setAttr(storedAttrName, UnitAttr::get(op->getContext()));
        own = {here(op, op->getResult(0))};
      }
      passDown(op, own);
      uses.erase(op);
    }
  }

private:
  static Use here(Operation *root, Value value) {
    size_t rank = field::dimsOf(value).size();
    return {root, Offsets(rank), rank};
  }

  void summarise(Operation *op) {
    Summary summary;
    Value result = op->getResult(0);
    if (auto map = dyn_cast<field::MapOp>(op))
      summary.cost = costOf(map);
    else if (isa<field::PickOp, field::ListItemOp, field::InteriorOp>(op))
      summary.cost = smallLoopCost;
    else if (isa<field::ReadAtOp>(op))
      summary.cost = trafficCost;
    summary.dear = summary.cost >= dearCost;
    if (auto load = dyn_cast<field::LoadOp>(op)) {
      summary.states = {load.getStateAttr().getAttr()};
      summary.streams = {result};
    }
    // A boundary's other operands are always kept.
    auto operands = isa<field::BoundaryOp>(op) ? op->getOperands().take_front() : op->getOperands();
    for (Value operand : SetVector<Value>(operands.begin(), operands.end()))
      if (!field::dimsOf(operand).empty())
        absorb(summary, op, operand);
    summaries[op] = std::move(summary);
  }

  void absorb(Summary &summary, Operation *op, Value operand) {
    Operation *source = operand.getDefiningOp();
    auto found = summaries.find(source);
    Summary part = found == summaries.end() ? Summary{{}, 0, false, {operand}} : found->second;
    for (StringAttr state : part.states)
      if (!llvm::is_contained(summary.states, state))
        summary.states.push_back(state);
    if (field::dimsOf(operand).size() < field::dimsOf(op->getResult(0)).size())
      return;
    for (Value stream : part.streams)
      if (summary.streams.size() < 2 && !llvm::is_contained(summary.streams, stream))
        summary.streams.push_back(stream);
    if (loopBetween(source, op))
      return;
    summary.cost = std::min(summary.cost + part.cost, unbounded);
    summary.dear |= part.dear;
  }

  void useOperandsAsRoot(Operation *op) {
    for (Value operand : op->getOperands()) {
      if (field::dimsOf(operand).empty())
        continue;
      Use use = here(op, operand);
      if (auto store = dyn_cast<field::StoreOp>(op))
        use.rank = symbols.lookup<field::StateOp>(store.getState()).getOrder().size();
      if (isa<field::InterpOp, field::DisplaceOp>(op) && operand != op->getOperand(1))
        use.rank = field::dimsOf(op->getResult(0)).size();
      // A filter keeps its own multiplier, evaluated where that is defined, and only what survives.
      if (auto filter = dyn_cast<field::FilterOp>(op); filter && operand == filter.getMultiplier())
        use.root = operand.getDefiningOp();
      uses[operand.getDefiningOp()].insert(use);
    }
    if (auto pick = dyn_cast<field::PickOp>(op))
      requireBuffer(pick.getInput());
  }

  void passDown(Operation *op, const std::set<Use> &own) {
    if (auto boundary = dyn_cast<field::BoundaryOp>(op)) {
      // Its load is the same buffer, and no store stands between the two.
      for (const Use &use : own)
        extended[{use.root, boundary.getStateAttr()}] = boundary;
      for (Value given : boundary.getGivens())
        if (!field::dimsOf(given).empty())
          keep(given);
      return;
    }
    for (OpOperand &operand : op->getOpOperands())
      if (!field::dimsOf(operand.get()).empty())
        for (const Use &use : own)
          uses[operand.get().getDefiningOp()].insert(
              {use.root, operandOffsets(operand, use.offsets, axes), use.rank});
    if (auto pick = dyn_cast<field::PickOp>(op))
      requireBuffer(pick.getInput());
  }

  void keep(Value value) {
    if (Operation *op = value.getDefiningOp(); isInlinable(op, axes))
      op->setAttr(storedAttrName, UnitAttr::get(op->getContext()));
  }

  void requireBuffer(Value value) {
    if (!isLeaf(value.getDefiningOp()))
      keep(value);
  }

  /// Whether a state may be stored to after `op` and before `root` runs.
  bool isOverwritten(StringAttr state, Operation *op, Operation *root) {
    Operation *loop = loopBetween(op, root);
    const SmallVector<size_t> &places = stores[state];
    const auto *next = llvm::upper_bound(places, positions[op]);
    return next != places.end() && *next < positions[loop ? loop : root];
  }

  bool mustKeep(Operation *op, const std::set<Use> &own) {
    if (isa<WithinOp>(op))
      return false;
    auto boundary = dyn_cast<field::BoundaryOp>(op);
    for (const Use &use : own) {
      for (StringAttr state : summaries[op].states)
        if (isOverwritten(state, op, use.root)) {
          explain(op, describe(op) + " is held, since '" + state.getValue() +
                          "' changes before it is used");
          return true;
        }
      // One buffer can hold only one set of ghosts at a time.
      if (auto other = boundary ? extended.lookup({use.root, boundary.getStateAttr()}) : nullptr)
        if (!llvm::equal(other.getGivens(), boundary.getGivens()))
          return true;
    }
    return own.size() > mostCopies && !isLeaf(op);
  }

  bool worthKeeping(Operation *op, const std::set<Use> &own) {
    if (isLeaf(op) || isa<field::ShiftOp, field::BroadcastOp, field::ProfileOp, WithinOp>(op))
      return false;
    const Summary &summary = summaries[op];
    size_t rank = field::dimsOf(op->getResult(0)).size();
    bool smaller = llvm::any_of(own, [&](const Use &use) { return use.rank > rank; });
    bool steady = llvm::any_of(own, [&](const Use &use) { return loopBetween(op, use.root); });
    if (steady && !smaller && isCheapUseOfShared(op))
      return false;
    if (steady && rank >= largeRank && !summary.dear && summary.streams.size() <= 1 &&
        (summary.cost <= smallLoopCost ||
         (rank > largeRank && summary.cost * int64_t(own.size()) < trafficCost)))
      return false;
    if (steady && (smaller || summary.dear || summary.streams.size() > 1)) {
      explain(op, describe(op) + " is constant in the loop: hoisted, and computed once");
      return true;
    }
    if (smaller && summary.cost >= smallLoopCost) {
      explain(op,
              describe(op) + " lacks an axis of its statement: hoisted out of that axis's loop");
      return true;
    }
    if (own.size() > 1 && summary.cost > trafficCost / int64_t(own.size() - 1)) {
      explain(op, describe(op) + " is computed once for its " + Twine(own.size()) + " uses");
      return true;
    }
    return false;
  }

  /// Whether an op just scales or offsets an array that others need too. Keeping that array alone
  /// then saves a stream.
  static bool isCheapUseOfShared(Operation *op) {
    size_t rank = field::dimsOf(op->getResult(0)).size();
    for (int depth = 0; depth < 3; ++depth) {
      auto map = dyn_cast<field::MapOp>(op);
      if (!map || costOf(map) >= dearCost)
        return false;
      auto full = llvm::filter_to_vector(
          map.getInputs(), [&](Value input) { return field::dimsOf(input).size() == rank; });
      if (full.size() != 1)
        return false;
      op = full[0].getDefiningOp();
      auto inLoop = [&](Operation *user) { return loopBetween(op, user) != nullptr; };
      if (llvm::any_of(op->getUsers(), inLoop))
        return true;
    }
    return false;
  }

  static std::string describe(Operation *op) {
    if (auto name = field::userNameOf(op))
      return "'" + name.str() + "'";
    std::string text = "a value over (";
    llvm::raw_string_ostream stream(text);
    llvm::interleaveComma(field::dimsOf(op->getResult(0)), stream,
                          [&](Dim dim) { stream << dim.axis.getValue(); });
    return text + ")";
  }

  Axes axes;
  SymbolTable symbols;
  bool optimize;
  SmallVector<Operation *> ops; ///< In program order, a loop after its body.
  DenseMap<Operation *, size_t> positions;
  DenseMap<StringAttr, SmallVector<size_t>> stores;
  DenseMap<Operation *, Summary> summaries;
  std::map<Operation *, std::set<Use>> uses;
  DenseMap<std::pair<Operation *, Attribute>, field::BoundaryOp> extended;
};

/// A rule's value must be right in its margins without a halo of its own, and must not change, so
/// one that is read from a field or a file is copied.
void copyStoredGivens(ModuleOp module) {
  DenseMap<Value, Value> copies;
  module.walk([&](field::BoundaryOp boundary) {
    for (OpOperand &given : boundary.getGivensMutable()) {
      Value value = given.get();
      if (field::dimsOf(value).empty() ||
          !(isLeaf(value.getDefiningOp()) || isExchanged(value.getDefiningOp())))
        continue;
      Value &copy = copies[value];
      if (!copy) {
        OpBuilder builder(module.getContext());
        builder.setInsertionPointAfterValue(value);
        copy = field::BroadcastOp::create(builder, value.getLoc(), value.getType(), value);
      }
      given.set(copy);
    }
  });
}

struct ChooseStorage : impl::ChooseStorageBase<ChooseStorage> {
  using Base::Base;

  void runOnOperation() override {
    copyStoredGivens(getOperation());
    Chooser(getOperation(), optimize).run();
  }
};

} // namespace
} // namespace fusion::dist
