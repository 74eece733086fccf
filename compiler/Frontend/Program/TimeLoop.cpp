// Records are made at the top of the loop, once it is known whether another step follows. One
// `field.record` then serves for step 0, the steps between, and the end. Checkpoints follow them.
#include "Frontend/Program/TimeLoop.h"

#include "Frontend/Program/Statements.h"

namespace fusion::frontend {
namespace {

struct Schedule {
  Term dt, limit;
  bool isTimed; ///< The limit is a time, not a count of steps.
};

Schedule readSchedule(const Reader &reader, const ast::Expr &options) {
  reader.expectArguments(options, 0, 0, {"dt", "steps", "until"});
  if (!options.find("dt") || options.labelled.size() != 2)
    reader.session.reporter.fail(options.place, tag::arguments,
                                 "'run' takes 'dt:', and one of 'steps:' and 'until:'");
  std::vector<Term> terms = Reader::each(options.labelled, [&](const ast::Labelled &entry) {
    return reader.scalar(entry.value, entry.label.text == "steps" ? Sort::Int : Sort::Real);
  });
  bool dtIsLast = options.labelled.back().label.text == "dt";
  return {terms[dtIsLast], terms[!dtIsLast], options.find("until") != nullptr};
}

class TimeLoop {
public:
  TimeLoop(Program &program, Place place, Schedule schedule, Restart &restart)
      : program(program), place(place), make(program.session.graph, place), schedule(schedule),
        restart(restart),
        limit(freeze(schedule.limit->isFixed()
                         ? schedule.limit
                         : restart.keepFirstValue("fusion.limit", schedule.limit))) {
    if (schedule.dt->isFixed())
      origin = {restart.keepClock("fusion.dt", Sort::Real),
                restart.keepClock("fusion.t0", Sort::Real),
                restart.keepClock("fusion.step0", Sort::Real)};
  }

  /// Emits all that comes before the body, and gives this step's `dt`.
  Term begin(ArrayRef<Output> outputs, Service *service) {
    using enum MapKind;
    Term stopped = make.load(program.stop), dt = nullptr, more = nullptr;
    if (schedule.isTimed) {
      dt = freeze(schedule.dt);
      Term middle = make.map(add, {make.load(program.time), make.map(div, {dt, make.integer(2)})});
      more = make.map(lt, {middle, limit});
    } else {
      more = make.map(lt, {make.load(program.step), limit});
    }
    more = freeze(make.select(stopped, make.constant(false), more));
    Term isWanted = service ? service->claimRecords() : nullptr;
    for (const Output &output : outputs)
      if (!output.isFinal())
        output.emitIfDue(program, make.map(logical_not, more), isWanted);
    if (schedule.isTimed) {
      Term isSound = make.select(stopped, make.constant(true), make.map(gt, {dt, make.integer(0)}));
      field::CheckOp::create(program.body, program.at(place), program.emit(isSound),
                             "'until' needs a positive dt");
    }
    for (const Output &output : outputs)
      if (output.every)
        restart.note("fusion.closing." + output.symbol,
                     output.isClosing(program, make.map(logical_not, more)));
    restart.emitCheckpoint(make.map(logical_not, more));
    Value goesOn = program.emit(service ? service->goesOn(more) : more);
    field::BreakUnlessOp::create(program.body, program.at(place), goesOn);
    return schedule.isTimed ? dt : freeze(schedule.dt);
  }

  /// Emits all that comes after the body.
  void advance(Term dt) {
    using enum MapKind;
    program.session.startItem();
    Term step = make.map(add, {make.load(program.step), make.integer(1)});
    Term time = origin ? timeAt(step, dt) : make.map(add, {make.load(program.time), dt});
    Emitter emitter(program.session.graph, program.body);
    Value newStep = emitter(step), newTime = emitter(time);
    Value fraction = emitter(make.map(div, {schedule.isTimed ? time : step, limit}));
    program.store(program.step, newStep, place);
    program.store(program.time, newTime, place);
    field::ProgressOp::create(program.body, program.at(place), newStep, newTime, fraction);
  }

private:
  /// Where steps of a fixed size began: at 0, until a restart changes that size.
  struct Origin {
    const State *dt, *time, *step;
  };

  /// A product gathers no rounding errors, as a running sum does.
  Term timeAt(Term step, Term dt) {
    using enum MapKind;
    Term isSame = freeze(make.map(eq, {make.load(origin->dt), dt}));
    auto renew = [&](const State *state, Term present) {
      Term value = freeze(make.select(isSame, make.load(state), present));
      program.store(state, program.emit(value), place);
      return value;
    };
    Term time0 = renew(origin->time, make.load(program.time));
    Term step0 = renew(origin->step, make.load(program.step));
    program.store(origin->dt, program.emit(dt), place);
    return make.map(add, {time0, make.map(mul, {make.map(sub, {step, step0}), dt})});
  }

  Term freeze(Term term) { return make.frozen(term, program.emit(term)); }

  Program &program;
  Place place;
  Operations make;
  Schedule schedule;
  Restart &restart;
  Term limit;
  std::optional<Origin> origin;
};

} // namespace

void emitTimeLoop(Program &program, const Reader &reader, Place place, const ast::Run &run,
                  ArrayRef<Output> outputs, Restart &restart, Service *service) {
  // Where the options are refused, stand-ins let the body be checked.
  Schedule schedule{reader.at(place).constant(1.0), reader.at(place).integer(1), false};
  attempt([&] { schedule = readSchedule(reader, run.options); });
  TimeLoop loop(program, place, schedule, restart);
  const auto emit = [&] {
    auto op = field::LoopOp::create(program.body, program.at(place), /*time=*/true);
    program.inside(op.getRegion(), [&] {
      Term dt = loop.begin(outputs, service);
      Reader inner(program.session, reader.scope.nested());
      inner.declare({place, "dt"}, dt);
      Statements(program, inner.scope).emitAll(run.body);
      loop.advance(dt);
    });
  };
  service ? service->emit(emit) : emit();
}

} // namespace fusion::frontend
