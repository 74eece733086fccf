// Turns each solve into an operator, a choice of method, and right sides.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Systems/KnownPart.h"
#include "Dialect/Field/Systems/Structure.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_LINEARIZE
#include "Dialect/Field/Passes.h.inc"

namespace {

std::string quoted(Method method) { return "'" + stringifyMethod(method).str() + "'"; }

/// Whether `term` holds wherever `wall` does, which is an `interior` of constant widths.
bool isImpliedBy(Value term, Value wall) {
  auto width = [](Value guard, unsigned side) {
    return constantInteger(guard.getDefiningOp()->getOperand(side));
  };
  return isGuard(term) && term.getType() == wall.getType() && width(term, 0) <= width(wall, 0) &&
         width(term, 1) <= width(wall, 1);
}

/// An equation's condition, less what only keeps it off Dirichlet walls. Null stands for true.
Value maskOf(EquationOp equation, StateOp unknown, const SymbolTable &symbols) {
  if (!equation.getWhere())
    return {};
  FormulaBuilder builder(equation->getParentOp());
  Value inside = builder.offWalls(unknown, symbols), mask;
  const SmallVector<Value> walls = inside ? andTerms(inside) : SmallVector<Value>();
  for (Value term : andTerms(equation.getWhere()))
    if (constantInteger(term) != 1 &&
        llvm::none_of(walls, [&](Value wall) { return isImpliedBy(term, wall); }))
      mask = builder.both(mask, term);
  return mask;
}

/// Says why, or else that the spec's own method does not fit, and then gives none.
SmallVector<Method> methodsFor(SolveOp solve, const Structure &structure) {
  const Structure::Choice choice = structure.choose();
  const Method named = solve.getMethod(), best = choice.methods.front();
  if (std::string misfit = structure.misfit(named); !misfit.empty()) {
    InFlightDiagnostic error = emitError(solve.getLoc());
    error << quoted(named) << " does not fit this equation: " << misfit;
    error.attachNote() << quoted(best) << " does, and is chosen if 'using' is left out";
    return {};
  }
  if (isExplained(solve))
    explain(solve, structure.describe());
  if (named == Method::automatic) {
    explain(solve,
            "solved by " + quoted(best) + ", since " + choice.reason +
                (choice.methods.size() > 1 ? "; if that fails, by " + quoted(choice.methods.back())
                                           : ""));
    return choice.methods;
  }
  explain(solve, "solved by " + quoted(named) + ", as the spec asks; the compiler would choose " +
                     (named == best ? "it too" : quoted(best)) + ", since " + choice.reason);
  // Only the runtime knows all that chains can take.
  if (named == Method::response || (named == Method::banded && structure.isTwisted()))
    return {named, Method::direct};
  return {named};
}

SystemOp createSystem(SolveOp solve, const Operator &op, const Structure &structure,
                      ArrayRef<Method> methods, SymbolTable &symbols) {
  OpBuilder builder(solve->getParentOfType<func::FuncOp>());
  NamedAttrList misfits;
  for (unsigned number = 0; number <= getMaxEnumValForMethod(); ++number)
    if (std::string misfit = structure.misfit(Method(number)); !misfit.empty())
      misfits.set(stringifyMethod(Method(number)), builder.getStringAttr(misfit));
  auto list = [&](const auto &items) {
    return builder.getArrayAttr(SmallVector<Attribute>(items.begin(), items.end()));
  };
  SmallVector<int64_t> kept;
  for (auto [number, rows] : llvm::enumerate(op.rows))
    if (solve.getKept() && llvm::is_contained(*solve.getKept(), rows.getState()))
      kept.push_back(static_cast<int64_t>(number));
  auto system = SystemOp::create(
      builder, solve.getLoc(), (op.rows[0].getState().getValue() + ".system").str(),
      builder.getStrArrayAttr(llvm::map_to_vector(methods, stringifyMethod)),
      solve.getMethod() == Method::automatic, list(op.rows), list(op.links), list(structure.axes),
      misfits.getDictionary(builder.getContext()),
      kept.empty() ? nullptr : builder.getDenseI64ArrayAttr(kept));
  symbols.insert(system);
  return system;
}

LogicalResult linearize(SolveOp solve, SymbolTable &symbols) {
  // New ops go before the solve, and what its region computes goes before them at the end.
  Operation *start = FormulaBuilder(solve).boolean(true).getDefiningOp();
  auto equations = llvm::to_vector(solve.getOps<EquationOp>());
  SmallVector<StateOp> unknowns;
  SmallVector<Attribute> names;
  SmallVector<Value> residuals, masks;
  for (EquationOp equation : equations) {
    names.push_back(equation.getStateAttr());
    unknowns.push_back(symbols.lookup<StateOp>(equation.getState()));
    residuals.push_back(equation.getValue());
    masks.push_back(maskOf(equation, unknowns.back(), symbols));
  }
  Weights weights(solve, symbols);
  const LinearForms forms(solve, unknowns, weights);
  if (forms.isTooLarge()) {
    InFlightDiagnostic error = emitError(solve.getLoc(), "this equation has too many terms");
    error.attachNote() << "it may read its unknowns at up to " << LinearForms::mostTerms
                       << " places; make a part of it an unknown of its own";
    return error;
  }
  const Operator op = describeOperator(unknowns, residuals, masks, forms, weights);
  const Structure structure(op, symbols);
  const SmallVector<Method> methods = methodsFor(solve, structure);
  if (!methods.empty()) {
    StringRef system = createSystem(solve, op, structure, methods, symbols).getSymName();
    FormulaBuilder builder(solve);
    SetOperatorOp::create(builder, system, op.inputs.getArrayRef(), solve.getLabels(),
                          solve.getSettings());
    SmallVector<Value> rights = buildRightSides(solve, masks, symbols);
    InvertOp::create(builder, system, builder.getArrayAttr(names), rights);
  }
  for (EquationOp equation : equations)
    equation.erase();
  solve->getBlock()->getOperations().splice(start->getIterator(), solve.getBody()->getOperations());
  solve.erase();
  return success(!methods.empty());
}

struct Linearize : impl::LinearizeBase<Linearize> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SmallVector<SolveOp> solves;
    getOperation().walk([&](SolveOp solve) { solves.push_back(solve); });
    for (SolveOp solve : solves)
      if (failed(linearize(solve, symbols)))
        signalPassFailure();
    if (!solves.empty())
      eraseDeadOps(getOperation());
  }
};

} // namespace
} // namespace fusion::field
