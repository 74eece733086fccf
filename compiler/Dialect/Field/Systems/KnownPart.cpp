#include "Dialect/Field/Systems/KnownPart.h"

#include "Dialect/Field/Transforms/Support.h"
#include "Dialect/Field/UserName.h"

namespace fusion::field {
namespace {

/// Where the rows of a solve read their unknowns, other than at their own points.
class Reach {
public:
  explicit Reach(SolveOp solve) : isAnywhere(!llvm::hasSingleElement(solve.getOps<EquationOp>())) {
    DenseSet<Operation *> dependent;
    const StringRef unknown = (*solve.getOps<EquationOp>().begin()).getState();
    for (Operation &op : *solve.getBody()) {
      auto load = dyn_cast<LoadOp>(op);
      if (load ? load.getState() != unknown : llvm::none_of(op.getOperands(), [&](Value operand) {
            return dependent.contains(operand.getDefiningOp());
          }))
        continue;
      dependent.insert(&op);
      if (auto shift = dyn_cast<ShiftOp>(op))
        shifted.insert(shift.getAxisAttr());
      else
        isAnywhere |= !load && !keepsToPoint(&op);
    }
    for (Operation &op : llvm::reverse(*solve.getBody()))
      if (!isAnywhere && keepsToPoint(&op) &&
          llvm::all_of(op.getUsers(), [&](Operation *user) { return local.contains(user); }))
        local.insert(&op);
  }

  bool crosses(StringAttr axis) const { return isAnywhere || shifted.contains(axis); }
  /// Whether an op's operands are needed only at the points that are solved for.
  bool isLocal(Operation *op) const { return local.contains(op); }

private:
  static bool keepsToPoint(Operation *op) {
    return isa<MapOp, BroadcastOp, BoundaryOp, EquationOp>(op);
  }

  bool isAnywhere;
  DenseSet<Attribute> shifted;
  DenseSet<Operation *> local;
};

bool meetsOnlyZeroRules(SolveOp solve, StateOp unknown, const Reach &reach) {
  for (BoundaryOp boundary : solve.getOps<BoundaryOp>())
    if (boundary.getState() == unknown.getSymName())
      for (auto [number, given] : llvm::enumerate(boundary.getGivens()))
        if (realLiteral(given) != 0 &&
            reach.crosses(cast<RuleAttr>(unknown.getRules()[number / 2]).getAxis()))
          return false;
  return true;
}

/// A state of zeros with the unknown's rules. It lacks the axes along which those do nothing.
StateOp zeroFor(SolveOp solve, StateOp unknown, SymbolTable &symbols) {
  DenseSet<Attribute> needed;
  for (auto rule : unknown.getRules().getAsRange<RuleAttr>())
    needed.insert(rule.getAxis());
  for (BoundaryOp boundary : solve.getOps<BoundaryOp>())
    if (boundary.getState() == unknown.getSymName())
      for (Value given : boundary.getGivens())
        for (Dim dim : dimsOf(given))
          needed.insert(dim.axis);
  const auto dims = llvm::filter_to_vector(dimsOf(unknown.getType()),
                                           [&](Dim dim) { return needed.contains(dim.axis); });
  StateOp zero = unknown.clone();
  zero.setSymName((unknown.getSymName() + ".zero").str());
  zero.setRole(Role::scratch);
  zero.setType(valueType(elementOf(unknown.getType()), dims));
  zero.setOrderAttr(Builder(solve).getArrayAttr(llvm::filter_to_vector(
      unknown.getOrder(), [&](Attribute axis) { return needed.contains(axis); })));
  if (auto known = symbols.lookup<StateOp>(zero.getSymName());
      known && known.getType() == zero.getType()) {
    zero.erase();
    return known;
  }
  symbols.insert(zero, std::next(unknown->getIterator()));
  return zero;
}

class Substitution {
public:
  Substitution(SolveOp solve, SymbolTable &symbols)
      : solve(solve), symbols(symbols), builder(solve), reach(solve) {}

  void addUnknown(StateOp unknown, Value mask) {
    StateOp &standIn = standIns[unknown.getSymName()];
    if (mask) {
      standIn = scratchLike(unknown, "known", symbols);
      Value zero = builder.zero(elementOf(unknown.getType()));
      Value kept = builder.map(MapKind::select, {mask, zero, builder.load(unknown)});
      Value inside = builder.offWalls(unknown, symbols);
      StoreOp::create(builder, standIn.getSymName(), kept, inside);
    } else if (!meetsOnlyZeroRules(solve, unknown, reach)) {
      standIn = zeroFor(solve, unknown, symbols);
    }
  }

  void visit(Operation *op) {
    if (auto load = dyn_cast<LoadOp>(op); load && standIns.contains(load.getState())) {
      StateOp standIn = standIns.lookup(load.getState());
      parts[load] = standIn ? builder.broadcast(builder.load(standIn), dimsOf(load)) : Value();
    } else if (isFormula(op) &&
               llvm::any_of(op->getOperands(), [&](Value v) { return parts.contains(v); })) {
      Value result = op->getResult(0), part = substitute(op);
      parts[result] = part ? builder.broadcast(part, dimsOf(result)) : part;
    }
  }

  Value rightSideOf(Value residual, StateOp unknown) {
    Value part = partOf(residual);
    return builder.broadcast(part ? builder.map(MapKind::neg, part)
                                  : builder.zero(elementOf(residual)),
                             dimsOf(unknown.getType()));
  }

private:
  /// Null stands for zero.
  Value partOf(Value value) const { return parts.lookup_or(value, value); }

  Value substitute(Operation *op) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      const bool isUnknown =
          parts.contains(operand) && isa<LoadOp, BoundaryOp>(operand.getDefiningOp());
      return isUnknown && reach.isLocal(op) ? Value() : partOf(operand);
    });
    if (llvm::is_contained(operands, Value()))
      return withZero(op, operands);
    if (auto boundary = dyn_cast<BoundaryOp>(op)) {
      StateOp standIn = standIns.lookup(boundary.getState());
      return BoundaryOp::create(builder, standIn.getType(), standIn.getSymName(),
                                builder.load(standIn), ArrayRef(operands).drop_front());
    }
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    copy->removeDiscardableAttr(userNameAttrName);
    return copy->getResult(0);
  }

  /// All but these three ops are linear in the operand that is zero.
  Value withZero(Operation *op, ArrayRef<Value> operands) {
    Value result = op->getResult(0), right = operands.back();
    if (sumOf(result) && operands[0])
      return operands[0];
    if (sumOf(result) && right)
      return mapOfKind(result, MapKind::sub) ? builder.map(MapKind::neg, right) : right;
    if (!mapOfKind(result, MapKind::select) || (!operands[1] && !right))
      return {};
    Value zero = builder.zero(elementOf(result));
    return builder.map(MapKind::select,
                       {operands[0], operands[1] ? operands[1] : zero, right ? right : zero});
  }

  SolveOp solve;
  SymbolTable &symbols;
  FormulaBuilder builder;
  Reach reach;
  DenseMap<StringRef, StateOp> standIns; ///< Null for an unknown that drops out.
  DenseMap<Value, Value> parts;
};

} // namespace

SmallVector<Value> buildRightSides(SolveOp solve, ArrayRef<Value> masks, SymbolTable &symbols) {
  auto equations = llvm::to_vector(solve.getOps<EquationOp>());
  auto unknownOf = [&](EquationOp equation) {
    return symbols.lookup<StateOp>(equation.getState());
  };
  Substitution substitution(solve, symbols);
  for (auto [equation, mask] : llvm::zip(equations, masks))
    substitution.addUnknown(unknownOf(equation), mask);
  for (Operation &op : *solve.getBody())
    substitution.visit(&op);
  return llvm::map_to_vector(equations, [&](EquationOp equation) {
    return substitution.rightSideOf(equation.getValue(), unknownOf(equation));
  });
}

} // namespace fusion::field
