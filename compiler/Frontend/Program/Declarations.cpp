// A first pass declares every name. A second, once all boundary rules are known, checks the
// formulas and statements, each in the scope that it was written in.
#include "Frontend/Program/Declarations.h"

#include "Frontend/Formulas/Audit.h"
#include "Frontend/Formulas/Builtins.h"
#include "Frontend/Formulas/Index.h"
#include "Frontend/Formulas/Routines.h"
#include "Frontend/Program/Fields.h"
#include "Frontend/Program/Grids.h"
#include "Frontend/Program/Params.h"
#include "Frontend/Program/Statements.h"
#include "Frontend/Program/TimeLoop.h"

namespace fusion::frontend {
namespace {

class Declarations {
public:
  Declarations(ModuleOp module, const Sources &sources, const Wishes &wishes, Reporter &reporter)
      : module(module), sources(sources), defines(wishes.defines), isLibrary(wishes.library),
        reporter(reporter), session(module.getContext(), reporter),
        whole{&sources.specFile(), 1, 1}, program(session, module, whole),
        reader(session, Scope()) {
    session.index = wishes.index;
    program.marksStatements = wishes.marks;
  }

  void build() {
    declareBuiltins(reader, whole);
    reader.scope = reader.scope.nested();
    reader.declare({{}, "t"}, reader.at(whole).load(program.time));
    reader.declare({{}, "step"}, reader.at(whole).load(program.step));
    declareAll(sources.prelude);
    reader.scope = reader.scope.nested();
    survey();
    declareAll(sources.declarations);

    session.fieldsAreComplete = true;
    for (const Field &field : fields)
      program.declareState(*field.state);
    finish(Phase::Definitions);
    Restart restart(program, firstRun.value_or(whole));
    restart.afresh([&] {
      finish(Phase::FirstValues);
      finish(Phase::Start);
    });
    finish(Phase::Outputs);
    for (Field &field : fields)
      attempt([&] { restart.keep(*field.state, reader.valueOf(field, {field.state->place, ""})); });
    emitRun(restart);
    repeatChecks(restart);
    finish(Phase::Last);
    for (const Output &output : outputs)
      if (!firstRun || output.isFinal())
        output.emitRecord(program);
    for (const Requirement &requirement : session.graph.requirements)
      field::CheckOp::create(program.declarations, program.at(requirement.place),
                             program.emit(requirement.condition, program.declarations),
                             requirement.message);
    if (!routines.empty())
      module->setAttr("fusion.routines", describeRoutines(module.getContext(), routines));
    if (session.index)
      session.index->settle(reader.scope);
  }

private:
  /// The parts of the second pass, in the order in which they run.
  enum class Phase : std::uint8_t { Definitions, FirstValues, Start, Outputs, Last };

  void later(Phase phase, std::function<void(const Reader &)> action) {
    secondPass.emplace(phase, [action = std::move(action), then = reader] { action(then); });
  }

  void finish(Phase phase) {
    for (const auto &[key, action] : llvm::make_range(secondPass.equal_range(phase))) {
      session.startItem();
      attempt(action);
    }
  }

  void emitRun(Restart &restart) {
    std::optional<Service> service;
    if (isLibrary)
      service.emplace(program, reader, whole, fields, pipelines);
    if (timeLoop)
      return timeLoop(restart, service ? &*service : nullptr);
    if (service)
      service->emit(nullptr);
    restart.emitCheckpoint(reader.at(whole).constant(true));
  }

  /// Notes where each name is declared, and reports a define that names no param.
  void survey() {
    std::vector<std::string> params;
    auto note = [&](const ast::Name &name) {
      session.topLevelNames.emplace(name.text, name.place);
    };
    for (const ast::Declaration &declaration : sources.declarations) {
      std::visit(
          [&]<class Form>(const Form &form) {
            if constexpr (llvm::is_one_of<Form, ast::Param, ast::Grid, ast::Field, ast::Let,
                                          ast::Filter, ast::Pipeline, ast::Extern>::value)
              note(form.name);
            if constexpr (std::is_same_v<Form, ast::Param>)
              params.push_back(form.name.text);
            if constexpr (std::is_same_v<Form, ast::Grid>)
              for (const ast::Labelled &axis : form.axes)
                note(axis.label);
          },
          declaration.form);
    }
    for (const auto &[name, text] : defines)
      if (!llvm::is_contained(params, name) && !reporter.doubts.any)
        reporter.report({whole.file}, tag::define, "the spec has no param " + quote(name),
                        suggest(name, params));
  }

  void declareAll(ArrayRef<ast::Declaration> declarations) {
    for (const ast::Declaration &declaration : declarations) {
      session.startItem();
      attempt([&] {
        std::visit([&](const auto &form) { declare(declaration.place, form); }, declaration.form);
      });
    }
  }

  /// Refuses a second output or decomposition of one name. These names are in no scope.
  void claim(const std::string &kind, const ast::Name &name) {
    if (auto [known, isNew] = claimed.try_emplace({kind, name.text}, name.place); !isNew)
      reporter.fail(name.place, tag::duplicate,
                    kind + " " + quote(name.text) + " is already declared",
                    {{known->second, "it is first declared here"}});
  }

  void declare(Place /*place*/, const ast::Param &param) {
    auto given = defines.find(param.name.text);
    reader.declareWith(param.name, [&] {
      return declareParam(program, reader, param,
                          given == defines.end() ? nullptr : &given->second);
    });
  }

  void declare(Place /*place*/, const ast::Grid &tree) {
    auto grid = std::make_shared<Grid>();
    for (const ast::Labelled &entry : tree.axes)
      reader.declareWith(entry.label, [&]() -> Meaning {
        if (!session.topLevelNames.at(entry.label.text).isAt(entry.label.place))
          return Unknowable(); // A duplicate must not take the first axis's place in the graph.
        return grid->axes.emplace_back(declareAxis(program, reader, entry.label, entry.value));
      });
    bool isWhole = tree.isWhole && grid->axes.size() == tree.axes.size();
    reader.declare(tree.name, isWhole ? Meaning(grid) : Unknowable());
  }

  void declare(Place /*place*/, const ast::Field &tree) {
    reader.declareWith(tree.name, [&] {
      Field *field = &fields.emplace_back(Field{readField(reader, tree)});
      if (tree.first)
        later(Phase::FirstValues, [this, field, first = &*tree.first](const Reader &then) {
          emitFirstValue(program, then, *field->state, *first);
        });
      return field;
    });
  }

  void declare(Place /*place*/, const ast::Boundary &tree) {
    Field &field = reader.field(tree.field);
    field.state->mayLackRules |= !attempt([&] { addRules(reader, field, tree); });
    later(Phase::Definitions, [&](const Reader &then) { then.valueOf(field, tree.field); });
  }

  void declare(Place /*place*/, const ast::Let &let) {
    reader.declareWith(let.name, [&]() -> Meaning {
      bool isStencil = audit(reader, let);
      if (let.parameters)
        return std::make_shared<Function>(Function{&let, reader.scope, isStencil});
      auto formula = std::make_shared<Formula>(Formula{&let.body, reader.scope, &let.name});
      later(Phase::Definitions, [formula](const Reader &then) { then.valueOf(*formula); });
      later(Phase::Last, [this, formula](const Reader &then) {
        requireSteady(*formula->name, then.valueOf(*formula));
      });
      return formula;
    });
  }

  /// A top-level formula that changed with time would be mistaken for a value that is frozen.
  void requireSteady(const ast::Name &name, Term term) {
    auto refuse = [&](const std::string &what, Notes notes) {
      notes.emplace_back("make it a function: " + quote("let " + name.text + "() = ..."));
      reporter.fail(name.place, tag::changingFormula,
                    quote(name.text) + " reads " + what + ", which changes", notes);
    };
    if (term->isReading(*program.time))
      refuse("'t'", {});
    if (term->isReading(*program.step))
      refuse("'step'", {});
    for (const Field &field : fields)
      if (field.change && term->isReading(*field.state))
        refuse(field.state->quoted(), {{*field.change, "it is changed here"}});
  }

  void declare(Place place, const ast::Filter &tree) {
    reader.declareWith(tree.name, [&] {
      if (tree.modes.empty())
        reporter.fail(place, tag::arguments, "a filter needs at least one axis",
                      {"write " + quote("filter " + tree.name.text + "(m: x) = ...")});
      auto names = Reader::each(
          tree.modes, [&](const ast::Labelled &entry) { return reader.axisName(entry.value); });
      Axes bases = reader.axes(names, false), modes;
      Reader inner(session, reader.scope.nested());
      for (auto [entry, base] : llvm::zip(tree.modes, bases)) {
        ast::Name hidden{entry.value.place, tree.name.text + "." + entry.label.text};
        modes.push_back(declareFilterModes(program, hidden, base));
        inner.declare(entry.label,
                      reader.at(entry.label.place).profile(field::Profile::mode, modes.back()));
      }
      auto filter = std::make_shared<Filter>(Filter{modes, {&tree.multiplier, inner.scope}});
      later(Phase::Definitions, [filter](const Reader &then) { then.multiplierOf(*filter); });
      return filter;
    });
  }

  void declare(Place /*place*/, const ast::Pipeline &tree) {
    reader.declare(tree.name, pipelines.emplace_back(
                                  std::make_shared<Pipeline>(Pipeline{&tree, reader.scope})));
  }

  void declare(Place /*place*/, const ast::Extern &tree) {
    reader.declareWith(tree.name, [&]() -> const Routine * {
      return &routines.emplace_back(readRoutine(reporter, tree, std::ssize(routines)));
    });
  }

  void declare(Place place, const ast::Decompose &tree) {
    claim("decomposition", tree.name);
    OpBuilder &builder = program.symbols;
    field::DecomposeOp::create(builder, program.at(place), tree.name.text,
                               namesOf(builder.getContext(), reader.axes(tree.axes, true)));
  }

  /// A check on params runs at once, so that it can guard the declarations after it.
  void declare(Place place, const ast::Check &check) {
    if (Term condition = fixedCondition(check.condition)) {
      OpBuilder &builder = condition->usesArrays ? program.body : program.declarations;
      field::CheckOp::create(builder, program.at(place), program.emit(condition, builder),
                             check.message);
      return;
    }
    later(Phase::FirstValues, [this, place, &check](const Reader &then) {
      Term condition = then.scalar(check.condition, Sort::Bool);
      field::CheckOp::create(program.body, program.at(place), program.emit(condition),
                             check.message);
      fieldChecks.push_back({condition, place, check.message});
    });
  }

  /// A check of fields that never change guards a restart too, whose params may be others.
  void repeatChecks(Restart &restart) {
    for (const Requirement &check : fieldChecks) {
      auto changes = [&](const Field &field) {
        return field.change && check.condition->isReading(*field.state);
      };
      if (llvm::none_of(fields, changes) && !check.condition->isReading(*program.time) &&
          !check.condition->isReading(*program.step))
        restart.check(check.condition, check.place, check.message);
    }
  }

  /// Null if the condition reads a field or the clock.
  Term fixedCondition(const ast::Expr &expr) {
    try {
      Term condition = reader.scalar(expr, Sort::Bool);
      return condition->isFixed() ? condition : nullptr;
    } catch (const TooEarly &) {
      return nullptr;
    }
  }

  /// `Sources` has replaced each import by what it brings.
  void declare(Place /*place*/, const ast::Import & /*import*/) {}

  void declare(Place /*place*/, const ast::Start &start) {
    later(Phase::Start,
          [&](const Reader &then) { Statements(program, then.scope).emitAll(start.body); });
  }

  void declare(Place place, const ast::Run &run) {
    if (firstRun)
      reporter.fail(place, tag::duplicate, "a spec has at most one 'run'",
                    {{*firstRun, "the first is here"}});
    firstRun = place;
    timeLoop = [this, place, &run, then = reader](Restart &restart, Service *service) {
      session.startItem();
      attempt([&] { emitTimeLoop(program, then, place, run, outputs, restart, service); });
    };
  }

  void declare(Place /*place*/, const ast::Output &tree) {
    claim("output", tree.name);
    later(Phase::Outputs, [&](const Reader &then) { outputs.emplace_back(program, then, tree); });
  }

  ModuleOp module;
  const Sources &sources;
  const Defines &defines;
  const bool isLibrary;
  Reporter &reporter;
  Session session;
  Place whole; ///< Stands for the spec as a whole.
  Program program;
  Reader reader;
  std::deque<Field> fields;
  std::deque<Routine> routines;
  std::vector<std::shared_ptr<Pipeline>> pipelines;
  std::vector<Output> outputs;
  std::vector<Requirement> fieldChecks;
  std::optional<Place> firstRun;
  std::function<void(Restart &, Service *)> timeLoop;
  std::map<std::pair<std::string, std::string>, Place> claimed;
  std::multimap<Phase, std::function<void()>> secondPass;
};

} // namespace

void buildProgram(ModuleOp module, const Sources &sources, const Wishes &wishes,
                  Reporter &reporter) {
  Declarations(module, sources, wishes, reporter).build();
}

} // namespace fusion::frontend
