// To the passes, waiting is a record of all the fields, and what the host writes is a restore. So
// halos, hoisted values and solvers are renewed as after any other store.
//
//     loop {
//       loop {
//         wait; take the fields that the spec changes
//         leave if the host is done, or has written to another field
//         take steps, or call a pipeline
//       }
//       take the other fields; leave if the host is done
//     }
//
// What depends only on those others is hoisted to between the two loops. `runtime/host/` answers.
#include "Frontend/Program/Service.h"

#include "Frontend/Program/Statements.h"

namespace fusion::frontend {

Service::Service(Program &program, const Reader &reader, Place place, std::deque<Field> &fields,
                 ArrayRef<std::shared_ptr<Pipeline>> pipelines)
    : program(program), reader(reader), place(place), make(reader.at(place)), fields(fields),
      pipelines(pipelines) {}

const State *Service::declare(const Twine &name, Sort sort) {
  const State *&state = states[name.str()];
  if (!state)
    state = program.declareClock(("fusion." + name).str(), sort, place);
  return state;
}

Term Service::ask(const Twine &name, Sort sort) {
  const State *state = declare(name, sort);
  field::RestoreOp::create(program.body, program.at(place), state->name.getValue());
  return make.load(state);
}

void Service::emitIf(Term condition, function_ref<void()> fill) {
  auto branch = scf::IfOp::create(program.body, program.at(place), program.emit(condition), false);
  program.inside(branch.getThenRegion(), fill);
}

void Service::emitWait() {
  OpBuilder &symbols = program.symbols;
  SmallVector<Attribute> names, orders;
  SmallVector<Value> values;
  const auto add = [&](const State &state, Term value) {
    names.push_back(state.name);
    orders.push_back(symbols.getArrayAttr(
        llvm::map_to_vector(state.dims, [](Dim dim) -> Attribute { return dim.axis; })));
    values.push_back(program.emit(value));
  };
  const State *ended = declare("ended", Sort::Bool);
  add(*ended, make.load(ended));
  for (Field &field : fields)
    attempt([&] { add(*field.state, reader.valueOf(field, {field.state->place, ""})); });
  field::OutputOp::create(symbols, program.at(place), field::hostName, "",
                          symbols.getArrayAttr(names), symbols.getArrayAttr(orders));
  Value step = program.load(program.step, place), time = program.load(program.time, place);
  field::RecordOp::create(program.body, program.at(place), field::hostName, step, time, values);
}

Term Service::emitTakes(bool changing) {
  Term renews = make.constant(false);
  for (const Field &field : fields) {
    const StringRef name = field.state->name.getValue();
    if (!changing && field.change)
      continue;
    const Term isWritten = ask("written." + name, Sort::Bool);
    if (changing && !field.change)
      renews = make.map(MapKind::logical_or, {renews, isWritten});
    else
      emitIf(isWritten, [&] { field::RestoreOp::create(program.body, program.at(place), name); });
  }
  return renews;
}

void Service::emitBody(const Pipeline &pipeline, StringRef types) {
  Reader inner(program.session, pipeline.scope.nested());
  for (auto [number, parameter] : llvm::enumerate(pipeline.tree->parameters)) {
    const bool isInt = types[number] == 'i';
    Term given = ask((isInt ? "int." : "real.") + Twine(number), isInt ? Sort::Int : Sort::Real);
    inner.declare(parameter, make.frozen(given, program.emit(given)));
  }
  Statements(program, inner.scope).emitAll(pipeline.tree->body);
}

bool Service::takes(const Pipeline &pipeline, StringRef types) {
  Session &session = program.session;
  const Diagnostics before = session.reporter.diagnostics;
  const auto requirements = session.graph.requirements;
  const auto changes = llvm::map_to_vector(fields, [](const Field &field) { return field.change; });
  auto trial = field::LoopOp::create(program.body, program.at(place), /*time=*/false);
  trials.push_back(trial);
  program.inside(trial.getRegion(), [&] { emitBody(pipeline, types); });
  session.graph.requirements = requirements;
  for (auto [field, change] : llvm::zip(fields, changes))
    field.change = change;
  return std::exchange(session.reporter.diagnostics, before).size() == before.size();
}

/// An argument is a real if the pipeline allows that, and otherwise an int.
std::optional<std::string> Service::typesFor(const Pipeline &pipeline) {
  std::string types(pipeline.tree->parameters.size(), 'i');
  if (!types.empty() && !takes(pipeline, types))
    return std::nullopt;
  for (char &type : types) {
    type = 'r';
    if (!takes(pipeline, types))
      type = 'i';
  }
  return types;
}

void Service::emit(function_ref<void()> emitSteps) {
  using enum MapKind;
  OpBuilder &body = program.body;
  const Location loc = program.at(place);
  const auto leaveIf = [&](Term condition) {
    field::BreakUnlessOp::create(body, loc, program.emit(make.map(logical_not, condition)));
  };
  SmallVector<Attribute> calls;
  program.inside(field::LoopOp::create(body, loc, /*time=*/false).getRegion(), [&] {
    Region &inner = field::LoopOp::create(body, loc, /*time=*/false).getRegion();
    // Only once all this is emitted is it known which fields change.
    program.inside(inner, [&] {
      const Term request = ask("request", Sort::Int);
      const auto is = [&](std::size_t number) {
        return make.map(eq, {request, make.integer(static_cast<std::int64_t>(number))});
      };
      if (emitSteps)
        emitIf(is(0), [&] {
          ask("pause", Sort::Int);
          ask("writes", Sort::Bool);
          emitSteps();
        });
      for (auto [number, pipeline] : llvm::enumerate(pipelines)) {
        const std::optional<std::string> types = typesFor(*pipeline);
        if (types)
          emitIf(is(number + 1), [&] { emitBody(*pipeline, *types); });
        calls.push_back(
            body.getDictionaryAttr({{"name", body.getStringAttr(pipeline->tree->name.text)},
                                    {"types", body.getStringAttr(types.value_or(""))},
                                    {"callable", body.getBoolAttr(types.has_value())}}));
      }
    });
    program.inside(inner, [&] {
      emitWait();
      const Term renews = emitTakes(true);
      leaveIf(make.map(logical_or, {renews, ask("done", Sort::Bool)}));
    });
    emitTakes(false);
    leaveIf(make.load(declare("done", Sort::Bool)));
  });
  for (Operation *trial : trials)
    trial->erase();
  body.getBlock()->getParent()->getParentOfType<ModuleOp>()->setAttr("fusion.pipelines",
                                                                     body.getArrayAttr(calls));
}

Term Service::claimRecords() {
  using enum MapKind;
  const State *next = declare("unseen", Sort::Int);
  const Term step = make.load(program.step);
  const Term isDue = make.map(logical_and, {make.load(declare("writes", Sort::Bool)),
                                            make.map(ge, {step, make.load(next)})});
  const Term frozen = make.frozen(isDue, program.emit(isDue));
  program.store(next, program.emit(make.map(add, {step, make.integer(1)})), place);
  return frozen;
}

Term Service::goesOn(Term more) {
  using enum MapKind;
  program.store(declare("ended", Sort::Bool), program.emit(make.map(logical_not, more)), place);
  const Term isEarly =
      make.map(lt, {make.load(program.step), make.load(declare("pause", Sort::Int))});
  return make.map(logical_and, {more, isEarly});
}

} // namespace fusion::frontend
