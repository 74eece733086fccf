#include "Dialect/Field/Transforms/StatementData.h"

#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {
namespace {

/// A loop around the statement counts once, since its earlier passes lie between the two.
unsigned ageOf(LoadOp load, const MarkedStatement &statement, const SymbolTable &symbols) {
  auto changes = [&](Operation *op) {
    return statesChangedDuring(op, symbols).contains(load.getStateAttr().getAttr());
  };
  unsigned age = 0;
  for (Operation *op = statement.first; op != load;) {
    Operation *previous = op->getPrevNode();
    op = previous ? previous : op->getParentOp();
    if (previous ? !isa<RateOp>(op) : isLoop(op) || isa<EvolveOp>(op))
      age += changes(op) ? 1 : 0;
  }
  return age;
}

} // namespace

std::string StatementInput::name() const {
  return itemName(state) + (age > 0 ? ".before." + std::to_string(age) : "");
}

StatementData::StatementData(const MarkedStatement &statement, const SymbolTable &symbols) {
  auto inputFor = [&](StateOp state, unsigned age) -> StatementInput & {
    auto *known = llvm::find_if(
        inputs, [&](const StatementInput &one) { return one.state == state && one.age == age; });
    return known == inputs.end() ? inputs.emplace_back(StatementInput{state, age, {}}) : *known;
  };
  for (StateOp target : statement.targets(symbols))
    inputFor(target, 0).isUsedDirectly = true;

  SetVector<Operation *> needed;
  for (Operation &op : statement.ops())
    op.walk([&](Operation *inner) { needed.insert(inner); });
  const size_t own = needed.size();
  for (size_t next = 0; next < needed.size(); ++next)
    for (Value operand : needed[next]->getOperands())
      needed.insert(operand.getDefiningOp());

  for (auto [number, op] : llvm::enumerate(needed)) {
    auto load = dyn_cast<LoadOp>(op);
    StateOp state = load ? symbols.lookup<StateOp>(load.getState()) : StateOp();
    if (!state || state.getRole() == Role::param)
      continue;
    if (number < own)
      inputFor(state, 0).isUsedDirectly = true;
    else
      inputFor(state, ageOf(load, statement, symbols)).earlierLoads.push_back(load);
  }
  const DenseSet<Operation *> earlier(needed.begin() + static_cast<ptrdiff_t>(own), needed.end());
  frozen = llvm::filter_to_vector(opsInOrder(statement.first->getParentOfType<func::FuncOp>()),
                                  [&](Operation *op) { return earlier.contains(op); });
}

DenseSet<StringAttr> statesChangedDuring(Operation *op, const SymbolTable &symbols) {
  DenseSet<StringAttr> states = statesStoredIn(op);
  for (StateOp field : fieldsChangedBy(op, symbols))
    states.insert(field.getSymNameAttr());
  op->walk([&](EvolveOp) { states.insert(StringAttr::get(op->getContext(), timeName)); });
  return states;
}

StateOp storeRate(FormulaBuilder &builder, RateOp rate, SymbolTable &symbols) {
  StateOp state = scratchLike(symbols.lookup<StateOp>(rate.getState()), "rate", symbols);
  state.setRole(Role::field);
  StoreOp::create(builder, state.getSymName(), rate.getValue(), rate.getWhere());
  return state;
}

std::optional<MarkedStatement> chooseStatement(ModuleOp module, unsigned number) {
  const SmallVector<MarkedStatement> statements = markedStatements(module);
  if (number < statements.size())
    return statements[number];
  emitError(module.getLoc()) << "no marked statement has the number " << number;
  return std::nullopt;
}

} // namespace fusion::field
