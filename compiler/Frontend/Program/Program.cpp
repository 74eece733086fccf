#include "Frontend/Program/Program.h"

namespace fusion::frontend {

Program::Program(Session &session, ModuleOp module, Place place)
    : session(session), symbols(module.getBodyRegion()), declarations(module.getContext()),
      body(module.getContext()) {
  auto entry =
      func::FuncOp::create(symbols, at(place), field::entryName, symbols.getFunctionType({}, {}));
  symbols.setInsertionPoint(entry);
  body.setInsertionPointToStart(entry.addEntryBlock());
  declarations.createBlock(&field::DeclarationsOp::create(body, at(place)).getRegion());
  body.setInsertionPoint(func::ReturnOp::create(body, at(place)));
  time = declareClock(field::timeName, Sort::Real, place);
  step = declareClock(field::stepName, Sort::Int, place);
  stop = declareClock("fusion.stop", Sort::Bool, place);
}

const State *Program::declareClock(StringRef name, Sort sort, Place place) {
  const State *state =
      session.graph.add(State{symbols.getStringAttr(name), field::Role::clock, sort, place});
  declareState(*state);
  return state;
}

void Program::declareState(const State &state) {
  MLIRContext *context = symbols.getContext();
  auto order = llvm::map_to_vector(state.dims, [](Dim dim) -> Attribute { return dim.axis; });
  auto rules = llvm::map_to_vector(state.rules, [&](const Rule &rule) -> Attribute {
    return field::RuleAttr::get(context, rule.axis->name, rule.kinds[0], rule.kinds[1]);
  });
  field::StateOp::create(symbols, at(state.place), state.name.getValue(), state.role,
                         field::valueType(typeFor(context, state.sort), state.dims),
                         symbols.getArrayAttr(order), symbols.getArrayAttr(rules));
}

void Program::inside(Region &region, function_ref<void()> fill) {
  OpBuilder::InsertionGuard guard(body);
  body.setInsertionPointToStart(region.empty() ? &region.emplaceBlock() : &region.front());
  fill();
}

} // namespace fusion::frontend
