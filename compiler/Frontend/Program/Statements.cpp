#include "Frontend/Program/Statements.h"

#include "Dialect/Field/Marks.h"
#include "Frontend/Terms/Reach.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fusion::frontend {

using ast::Expr;

void Statements::emitAll(const ast::Block &block) {
  constexpr unsigned deepest = 1000;
  llvm::SaveAndRestore nesting(program.session.depth, program.session.depth + 1);
  for (const ast::Statement &statement : block) {
    if (program.session.depth > deepest)
      return reporter.report(statement.place, tag::tooLarge, "blocks are nested too deeply");
    program.session.startItem();
    reporter.spend(statement.place);
    if (program.marksStatements)
      field::markBeginning(program.body, program.at(statement.place));
    attempt([&] {
      std::visit([&](const auto &form) { emit(statement.place, form); }, statement.form);
    });
    if (program.marksStatements)
      field::markEnd(program.body, program.at(statement.place));
  }
}

void Statements::emitNested(const ast::Block &block, const Scope &scope) {
  Statements inner(program, scope);
  inner.stage = stage;
  inner.emitAll(block);
}

void Statements::emitInto(Region &region, const ast::Block &block) {
  program.inside(region, [&] { emitNested(block, reader.scope); });
}

Term Statements::freeze(Term term, Place place) {
  return term->isFixed() ? term : reader.at(place).frozen(term, program.emit(term));
}

Value Statements::steering(const Expr &expr, Sort sort) {
  Operations make = reader.at(expr.place);
  Term term = nullptr;
  if (!attempt([&] { term = reader.scalar(expr, sort); }))
    term = make.widen(make.constant(false), sort);
  return program.emit(term);
}

void Statements::emit(Place place, const ast::Let &let) {
  reader.declareWith(let.name, [&] {
    if (let.parameters)
      reporter.fail(place, tag::syntax, "a function cannot be declared among statements",
                    {"move it to the top level"});
    Term term = reader.value(let.body);
    giveName(term, let.name, program.body.getContext());
    return freeze(term, place);
  });
}

void Statements::emit(Place place, const ast::Check &check) {
  Value holds = program.emit(reader.scalar(check.condition, Sort::Bool));
  field::CheckOp::create(program.body, program.at(place), holds, check.message);
}

const State *Statements::noteChange(const ast::Name &name, bool primed) {
  Field &target = reader.field(name);
  const State *state = target.state;
  target.change = target.change.value_or(name.place);
  if (stage && !primed)
    stage->assigned.try_emplace(state, name.place);
  if (stage && primed && !stage->primed.try_emplace(state, name.place).second)
    reporter.fail(name.place, tag::evolve, "the rate of " + state->quoted() + " is given twice",
                  {{stage->primed[state], "it is first given here"}});
  return state;
}

Statements::Update Statements::readUpdate(const ast::Name &name, const Expr &value,
                                          const std::optional<Expr> &where, const std::string &op) {
  Update update{};
  bool isRead = attempt([&] { update.target = noteChange(name, op == "'"); });
  isRead &= attempt([&] { update.value = reader.number(value); });
  isRead &= attempt([&] { update.where = where ? reader.number(*where) : nullptr; });
  if (!isRead)
    throw Refusal();

  const State &target = *update.target;
  if (target.sort == Sort::Int && (op == "'" || op == "=="))
    reporter.fail(name.place, tag::type,
                  "int field " + target.quoted() + " cannot be " +
                      (op == "'" ? "evolved" : "solved for"),
                  {{target.place, "declare it real"}});
  Operations make = reader.at(name.place);
  update.value = make.conform(update.value, target, op == "==" ? "the equation" : "the right side");
  if (op == "+=" || op == "-=" || op == "*=") {
    MapKind kind = op == "*=" ? MapKind::mul : MapKind::add;
    update.value = make.map(op == "-=" ? MapKind::sub : kind, {make.load(&target), update.value});
  }
  if (where) {
    reader.at(where->place).requireCondition(update.where);
    reader.at(where->place).conform(update.where, target, "the condition");
  }
  proveInsideRegion(program.session.graph, name.place, update.value, target, update.where);
  return update;
}

void Statements::emit(Place place, const ast::Assign &assign) {
  auto isThis = [&](const ast::Statement &other) {
    return std::get_if<ast::Assign>(&other.form) == &assign;
  };
  bool primed = assign.op == "'";
  if (primed && !(stage && llvm::any_of(*stage->block, isThis)))
    reporter.fail(place, tag::evolve, "a rate is allowed only at the top level of an 'evolve'",
                  {"write " + quote("evolve rk4(dt) { " + assign.target.text + "' = ... }") +
                   ", with any choice inside the formula"});
  Update update = readUpdate(assign.target, assign.value, assign.where, assign.op);
  Emitter emitter(program.session.graph, program.body);
  if (primed)
    emitUpdate<field::RateOp>(emitter, place, update);
  else
    emitUpdate<field::StoreOp>(emitter, place, update);
}

void Statements::emit(Place place, const ast::PipelineCall &call) {
  const Expr &expr = call.call;
  const auto *pipeline = std::get_if<std::shared_ptr<Pipeline>>(&reader.find(expr.name()));
  if (!pipeline)
    reader.refuseKind(expr.name(), "a pipeline", {"only a pipeline is called as a statement"});
  auto arguments = Reader::each(expr.operands, [&](const Expr &operand) {
    Meaning argument = reader.argument(operand);
    const Term *term = std::get_if<Term>(&argument);
    return term ? freeze(*term, place) : argument;
  });
  const ast::Pipeline &tree = *(*pipeline)->tree;
  Reader inner = reader.bind(expr, (*pipeline)->scope, tree.parameters, arguments);
  Reporter::Call inside(reporter, expr.name());
  emitNested(tree.body, inner.scope);
}

void Statements::emit(Place place, const ast::If &branch) {
  Value condition = steering(branch.condition, Sort::Bool);
  bool hasElse = !branch.otherwise.empty();
  auto op = scf::IfOp::create(program.body, program.at(place), condition, hasElse);
  emitInto(op.getThenRegion(), branch.then);
  if (hasElse)
    emitInto(op.getElseRegion(), branch.otherwise);
}

void Statements::emit(Place place, const ast::While &loop) {
  auto op = field::LoopOp::create(program.body, program.at(place), /*time=*/false);
  program.inside(op.getRegion(), [&] {
    Value condition = steering(loop.condition, Sort::Bool);
    field::BreakUnlessOp::create(program.body, program.at(place), condition);
    emitNested(loop.body, reader.scope);
  });
}

void Statements::emit(Place place, const ast::Repeat &loop) {
  Value count = steering(loop.count, Sort::Int);
  Value zero = program.emit(reader.at(place).integer(0));
  Value one = program.emit(reader.at(place).integer(1));
  emitInto(scf::ForOp::create(program.body, program.at(place), zero, count, one).getRegion(),
           loop.body);
}

void Statements::emit(Place place, const ast::At &at) {
  Value before = program.load(program.time, place);
  program.store(program.time, steering(at.time, Sort::Real), place);
  emitNested(at.body, reader.scope);
  program.store(program.time, before, place);
}

void Statements::emit(Place place, const ast::Print &print) {
  Emitter emitter(program.session.graph, program.body);
  std::vector<Value> items = Reader::each(print.items, [&](const Expr &item) {
    Term term = reader.value(item);
    return emitter(term->sort == Sort::Text ? term : reader.scalar(item));
  });
  field::PrintOp::create(program.body, program.at(place), items);
}

void Statements::emit(Place place, const ast::Stop & /*stop*/) {
  program.store(program.stop, program.emit(reader.at(place).constant(true)), place);
}

static bool hasRate(const ast::Block &block) {
  return llvm::any_of(block, [](const ast::Statement &statement) {
    const auto *assign = std::get_if<ast::Assign>(&statement.form);
    return assign && assign->op == "'";
  });
}

void Statements::emit(Place place, const ast::Evolve &evolve) {
  using field::Scheme;
  if (stage)
    reporter.fail(place, tag::evolve, "an 'evolve' cannot be inside another");
  const Expr &call = evolve.scheme;
  Scheme scheme = Scheme::euler;
  attempt(
      [&] { scheme = chooseCase(reporter, call.name(), "scheme", Scheme::euler, Scheme::rk4); });
  reader.expectArguments(call, 1, 1);
  Value size = steering(call.operands.front(), Sort::Real);

  Stage inner{&evolve.body};
  llvm::SaveAndRestore entering(stage, &inner);
  emitInto(field::EvolveOp::create(program.body, program.at(place), scheme, size).getRegion(),
           evolve.body);
  if (!hasRate(evolve.body) && !reporter.doubts.any)
    reporter.report(place, tag::evolve, "this 'evolve' has no primed field",
                    {"give a field's rate at the top level of the block, as in: u' = -u"});
  for (auto [state, where] : inner.assigned)
    if (inner.primed.contains(state))
      reporter.report(where, tag::evolve,
                      state->quoted() + " cannot be changed while it is evolved",
                      {{inner.primed[state], "its rate is given here"},
                       "change it before or after the 'evolve'"});
}

} // namespace fusion::frontend
