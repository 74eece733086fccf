// Folds constants and applies identities that change no bit.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/ConstantFolding.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_SIMPLIFY
#include "Dialect/Field/Passes.h.inc"

namespace {

Value withoutBroadcast(Value value) {
  auto broadcast = value.getDefiningOp<BroadcastOp>();
  return broadcast ? broadcast.getInput() : value;
}

/// For a real, 0 means +0 only.
bool equals(Value value, int64_t number) {
  if (std::optional<double> real = constantReal(value))
    return *real == static_cast<double>(number) && std::signbit(*real) == (number < 0);
  return constantInteger(value) == number;
}

/// Visits each op once, after its operands. A rule may give a value with fewer axes than the op;
/// a broadcast makes up the difference, and then sinks through the op's users in turn.
class Simplifier {
public:
  explicit Simplifier(ModuleOp module) : symbols(module) {}

  void visit(Block &block) {
    for (Operation *op = block.empty() ? nullptr : &block.front(); op;) {
      if (auto branch = dyn_cast<scf::IfOp>(op))
        inlineIfDecided(branch);
      Operation *next = op->getNextNode();
      if (isFormula(op))
        visitFormula(op);
      else
        visitStatement(op);
      op = next;
    }
  }

private:
  /// Moves the branch that is taken to just after the op, where it is visited next.
  static void inlineIfDecided(scf::IfOp branch) {
    std::optional<int64_t> taken = constantInteger(branch.getCondition());
    Block *body = !taken ? nullptr : *taken ? branch.thenBlock() : branch.elseBlock();
    if (body)
      branch->getBlock()->getOperations().splice(std::next(branch->getIterator()),
                                                 body->getOperations(), body->begin(),
                                                 std::prev(body->end()));
  }

  void visitStatement(Operation *op) {
    if (auto store = dyn_cast<StoreOp>(op))
      return visitStore(store);
    if ((isa<scf::IfOp>(op) && constantInteger(op->getOperand(0))) ||
        (isa<CheckOp>(op) && equals(op->getOperand(0), 1)))
      return op->erase();
    for (Region &region : op->getRegions())
      for (Block &block : region)
        visit(block);
  }

  static void visitStore(StoreOp store) {
    store.getValueMutable().assign(withoutBroadcast(store.getValue()));
    if (!store.getWhere())
      return;
    Value where = withoutBroadcast(store.getWhere());
    if (equals(where, 0))
      store.erase();
    else if (equals(where, 1))
      store.getWhereMutable().clear();
    else
      store.getWhereMutable().assign(where);
  }

  void visitFormula(Operation *op) {
    FormulaBuilder builder(op);
    Value result = op->getResult(0);
    Value simpler = simplify(builder, op);
    if (!simpler)
      return noteIfNonNegative(result);
    noteIfNonNegative(simpler);
    inheritName(op, simpler);
    if (simpler.getType() != result.getType())
      simpler = builder.broadcast(withoutBroadcast(simpler), dimsOf(result));
    replaceOp(op, simpler);
  }

  /// A value to stand for the op's, or null.
  Value simplify(FormulaBuilder &builder, Operation *op) {
    if (auto map = dyn_cast<MapOp>(op))
      return simplifyMap(builder, map);
    if (auto shift = dyn_cast<ShiftOp>(op))
      return simplifyShift(builder, shift);
    if (auto reduce = dyn_cast<ReduceOp>(op))
      return simplifyReduce(builder, reduce);
    if (auto pick = dyn_cast<PickOp>(op)) {
      Value input = withoutBroadcast(pick.getInput());
      auto indices = llvm::map_to_vector(pick.getIndices(), withoutBroadcast);
      if (input != pick.getInput() || !llvm::equal(indices, pick.getIndices()))
        return builder.pick(input, pick.getAxes(), indices);
    } else if (auto broadcast = dyn_cast<BroadcastOp>(op)) {
      Value input = withoutBroadcast(broadcast.getInput());
      if (input != broadcast.getInput() || input.getType() == broadcast.getType())
        return input;
    } else if (auto boundary = dyn_cast<BoundaryOp>(op)) {
      for (OpOperand &given : boundary.getGivensMutable())
        given.set(withoutBroadcast(given.get()));
    } else if (auto same = dyn_cast<SameTextOp>(op)) {
      auto left = same.getLeft().getDefiningOp<TextOp>();
      auto right = same.getRight().getDefiningOp<TextOp>();
      if (left && right)
        return builder.boolean(left.getValue() == right.getValue());
    }
    return {};
  }

  Value simplifyShift(FormulaBuilder &builder, ShiftOp shift) {
    StringAttr axis = shift.getAxisAttr();
    Value input = withoutBroadcast(shift.getInput());
    int64_t halves = shift.getDistance();
    if (auto inner = input.getDefiningOp<ShiftOp>(); inner && inner.getAxisAttr() == axis) {
      input = inner.getInput();
      halves += inner.getDistance();
    }
    return input != shift.getInput() || halves == 0 ? builder.shift(input, axis, halves) : Value();
  }

  static Value simplifyReduce(FormulaBuilder &builder, ReduceOp reduce) {
    Value input = withoutBroadcast(reduce.getInput());
    size_t ownAxes = dimsOf(input).size() - without(dimsOf(input), reduce.getAxes()).size();
    bool countsCopies = reduce.getCombiner() == Combiner::sum && ownAxes < reduce.getAxes().size();
    if (input == reduce.getInput() || countsCopies)
      return {};
    return builder.reduce(reduce.getCombiner(), input, reduce.getAxes());
  }

  Value simplifyMap(FormulaBuilder &builder, MapOp map) {
    auto inputs = llvm::map_to_vector(map.getInputs(), withoutBroadcast);
    MapKind kind = map.getKind();
    Type element = elementOf(map.getResult());
    if (Value folded = foldMap(builder, kind, inputs, element))
      return folded;
    if (Value same = applyIdentity(builder, kind, inputs))
      return same;
    if (llvm::equal(inputs, map.getInputs()))
      return {};
    return kind == MapKind::convert ? builder.widen(inputs[0], element) : builder.map(kind, inputs);
  }

  Value applyIdentity(FormulaBuilder &builder, MapKind kind, ArrayRef<Value> inputs) {
    Value a = inputs.front();
    Value b = inputs.back();
    bool isInt = elementOf(a).isInteger(64);
    switch (kind) {
    case MapKind::select:
      if (equals(a, 1) || inputs[1] == b)
        return inputs[1];
      return equals(a, 0) ? b : Value();
    case MapKind::neg:
    case MapKind::logical_not: {
      MapOp inner = mapOfKind(a, kind);
      return inner ? inner.getInputs()[0] : Value();
    }
    case MapKind::sub:
      return equals(b, 0) ? a : Value();
    case MapKind::div:
      return divideExactly(builder, a, b);
    case MapKind::floor_div:
      return equals(b, 1) ? a : Value();
    case MapKind::mod:
      return isInt && equals(b, 1) ? builder.integer(0) : Value();
    default:
      if (inputs.size() != 2)
        return {};
      Value found = applyCommutative(kind, a, b);
      return found ? found : applyCommutative(kind, b, a);
    }
  }

  Value applyCommutative(MapKind kind, Value a, Value b) {
    // For reals, x + 0 changes -0, and x*0 changes infinities.
    bool isIntZero = constantInteger(b) == 0;
    switch (kind) {
    case MapKind::add:
      return isIntZero ? a : Value();
    case MapKind::mul:
      return equals(b, 1) ? a : isIntZero ? b : Value();
    case MapKind::max:
      return a == b || (isIntZero && nonNegative.contains(a)) ? a : Value();
    case MapKind::logical_and:
      return a == b || equals(b, 1) ? a : equals(b, 0) ? b : Value();
    case MapKind::logical_or:
      return a == b || equals(b, 0) ? a : equals(b, 1) ? b : Value();
    default:
      return {};
    }
  }

  /// The reciprocal of a power of two is exact.
  static Value divideExactly(FormulaBuilder &builder, Value dividend, Value divisor) {
    if (equals(divisor, 1))
      return dividend;
    std::optional<double> value = constantReal(divisor);
    APFloat reciprocal(0.0);
    if (!value || !APFloat(*value).getExactInverse(&reciprocal))
      return {};
    return builder.map(MapKind::mul, {dividend, builder.number(reciprocal.convertToDouble())});
  }

  /// Recognises fault codes, so that joining one with "no fault" leaves it as it is.
  void noteIfNonNegative(Value value) {
    Operation *op = value.getDefiningOp();
    if (!op || !elementOf(value).isInteger(64))
      return;
    auto known = [&](unsigned i) {
      Value operand = withoutBroadcast(op->getOperand(i));
      return nonNegative.contains(operand) || constantInteger(operand) >= 0;
    };
    auto reduce = dyn_cast<ReduceOp>(op);
    bool copies = isa<ShiftOp, PickOp>(op) || (reduce && reduce.getCombiner() != Combiner::sum);
    if ((copies && known(0)) || (mapOfKind(value, MapKind::select) && known(1) && known(2)) ||
        (mapOfKind(value, MapKind::max) && (known(0) || known(1))))
      nonNegative.insert(value);
  }

  SymbolTable symbols;
  DenseSet<Value> nonNegative;
};

struct Simplify : impl::SimplifyBase<Simplify> {
  void runOnOperation() override {
    Simplifier(getOperation()).visit(*getOperation().getBody());
    eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
