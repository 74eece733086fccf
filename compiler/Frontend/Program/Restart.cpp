// A checkpoint is a record of a special output, so that every pass which keeps outputs right keeps
// checkpoints right. Fields are saved as a formula would read them, with their walls.
#include "Frontend/Program/Restart.h"

namespace fusion::frontend {

Restart::Restart(Program &program, Place place) : program(program), place(place) {
  Value restarts =
      field::RestartsOp::create(program.body, program.at(place), program.body.getI1Type());
  choice = scf::IfOp::create(program.body, program.at(place), restarts, /*withElseRegion=*/true);
  restore(*program.time, choice);
  restore(*program.step, choice);
  keep(*program.stop, Operations(program.session.graph, place).load(program.stop));
}

void Restart::afresh(function_ref<void()> fill) {
  OpBuilder::InsertionGuard guard(program.body);
  program.body.setInsertionPoint(choice.elseYield());
  fill();
}

void Restart::restore(const State &state, scf::IfOp branch) {
  OpBuilder builder(branch.thenYield());
  field::RestoreOp::create(builder, program.at(place), state.name.getValue());
}

void Restart::keep(const State &state, Term value) {
  restore(state, choice);
  kept.push_back({state.name, state.dims, value});
}

void Restart::note(const Twine &name, Term value) {
  kept.push_back({program.symbols.getStringAttr(name), {}, value});
}

void Restart::check(Term condition, Place where, StringRef message) {
  OpBuilder builder(choice.thenYield());
  field::CheckOp::create(builder, program.at(where), program.emit(condition, builder), message);
}

const State *Restart::keepClock(StringRef name, Sort sort) {
  const State *state = program.declareClock(name, sort, place);
  keep(*state, Operations(program.session.graph, place).load(state));
  return state;
}

Term Restart::keepFirstValue(StringRef name, Term term) {
  const State *state = program.declareClock(name, term->sort, place);
  program.store(state, program.emit(term), place);
  restore(*state, scf::IfOp::create(program.body, program.at(place), choice.getCondition(), false));
  note(name, Operations(program.session.graph, place).load(state));
  return kept.back().value;
}

void Restart::emitCheckpoint(Term isLast) {
  OpBuilder &symbols = program.symbols;
  Location loc = program.at(place);
  SmallVector<Attribute> names, orders;
  for (const Item &item : kept) {
    names.push_back(item.name);
    orders.push_back(symbols.getArrayAttr(
        llvm::map_to_vector(item.order, [](Dim dim) -> Attribute { return dim.axis; })));
  }
  field::OutputOp::create(symbols, loc, field::checkpointName, "", symbols.getArrayAttr(names),
                          symbols.getArrayAttr(orders));

  Value step = program.load(program.step, place);
  Value due =
      field::PollOp::create(program.body, loc, symbols.getI1Type(), step, program.emit(isLast));
  program.inside(scf::IfOp::create(program.body, loc, due, false).getThenRegion(), [&] {
    Emitter emitter(program.session.graph, program.body);
    auto values = llvm::map_to_vector(kept, [&](const Item &item) { return emitter(item.value); });
    field::RecordOp::create(program.body, loc, field::checkpointName, step,
                            program.load(program.time, place), values);
  });
}

} // namespace fusion::frontend
