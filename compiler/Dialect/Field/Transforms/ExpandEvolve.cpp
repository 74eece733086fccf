// Unrolls Runge-Kutta steps into plain stores.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_EXPANDEVOLVE
#include "Dialect/Field/Passes.h.inc"

namespace {

/// One stage of a scheme, in a form that stores no rates. With `k` the stage's rate, `start` the
/// field before the step and `u - start` its progress so far, the stage ends with
///
///     u = start + scale * (sum + (u - start) + weight*dt*k)
///
/// where the first two terms in the bracket are optional. Earlier rates are recovered from the
/// progress, which costs no memory traffic and is exactly zero where the rates are.
struct Stage {
  double time; ///< In units of `dt`.
  double weight;
  double scale = 1;
  bool addsProgress = false;
  bool addsSum = false;
  bool savesSum = false; ///< First sets `sum = (u - start) + dt*k`.
};

SmallVector<Stage> stagesOf(Scheme scheme) {
  switch (scheme) {
  case Scheme::euler:
    return {{.time = 0, .weight = 1}};
  case Scheme::midpoint:
    return {{.time = 0, .weight = 0.5}, {.time = 0.5, .weight = 1}};
  case Scheme::ssprk3: // Shu and Osher's form.
    return {{.time = 0, .weight = 1},
            {.time = 1, .weight = 1, .scale = 0.25, .addsProgress = true},
            {.time = 0.5, .weight = 1, .scale = 2.0 / 3, .addsProgress = true}};
  case Scheme::rk4: // The sum is dt*(k1/2 + k2), and the last stage's progress is dt*k3.
    return {{.time = 0, .weight = 0.5},
            {.time = 0.5, .weight = 0.5, .savesSum = true},
            {.time = 0.5, .weight = 1},
            {.time = 1, .weight = 0.5, .scale = 1.0 / 3, .addsProgress = true, .addsSum = true}};
  }
  llvm_unreachable("unknown scheme");
}

class Expander {
public:
  Expander(EvolveOp evolve, SymbolTable &symbols)
      : evolve(evolve), symbols(symbols), builder(evolve) {}

  void expand() {
    SmallVector<Stage> stages = stagesOf(evolve.getScheme());
    auto clock = symbols.lookup<StateOp>(timeName);
    Value startTime = stages.size() > 1 && readsTime() ? builder.load(clock) : Value();
    for (auto [number, stage] : llvm::enumerate(stages)) {
      if (startTime && number > 0)
        builder.store(clock, builder.map(MapKind::add, {startTime, timesDt(stage.time)}));
      expandStage(stage, number == 0, number + 1 == stages.size());
    }
    if (startTime)
      builder.store(clock, startTime);
    evolve.erase();
  }

private:
  bool readsTime() {
    auto visit = [](LoadOp load) {
      return load.getState() == timeName ? WalkResult::interrupt() : WalkResult::advance();
    };
    return evolve.walk(visit).wasInterrupted();
  }

  Value timesDt(double factor) {
    if (factor == 1)
      return evolve.getDt();
    return builder.map(MapKind::mul, {evolve.getDt(), builder.number(factor)});
  }

  Value scaled(Value factor, Value value) {
    return builder.map(MapKind::mul, {builder.widen(factor, elementOf(value)), value});
  }

  StateOp scratch(StateOp field, StringRef suffix) { return scratchLike(field, suffix, symbols); }

  void expandStage(const Stage &stage, bool first, bool last) {
    IRMapping mapping;
    for (Operation &op : *evolve.getBody())
      if (!isa<RateOp>(op))
        builder.clone(op, mapping);

    SmallVector<std::tuple<Location, StateOp, Value>> saves;
    SmallVector<std::tuple<Location, StateOp, Value>> updates;
    for (RateOp rate : evolve.getBody()->getOps<RateOp>()) {
      builder.setLoc(rate.getLoc());
      auto field = symbols.lookup<StateOp>(rate.getState());
      Value where = rate.getWhere() ? mapping.lookupOrDefault(rate.getWhere()) : Value();
      Value slope = builder.where(where, mapping.lookupOrDefault(rate.getValue()));
      Value start = builder.load(first ? field : scratch(field, "start"));
      auto plusProgress = [&](Value value) {
        Value progress = builder.map(MapKind::sub, {builder.load(field), start});
        return builder.map(MapKind::add, {progress, value});
      };
      if (first && !last)
        saves.emplace_back(rate.getLoc(), scratch(field, "start"), start);
      if (stage.savesSum)
        saves.emplace_back(rate.getLoc(), scratch(field, "sum"),
                           plusProgress(scaled(evolve.getDt(), slope)));

      Value change = scaled(timesDt(stage.weight), slope);
      if (stage.addsProgress)
        change = plusProgress(change);
      if (stage.addsSum)
        change = builder.map(MapKind::add, {builder.load(scratch(field, "sum")), change});
      if (stage.scale != 1)
        change = scaled(builder.number(stage.scale), change);
      updates.emplace_back(rate.getLoc(), field, builder.map(MapKind::add, {start, change}));
    }

    llvm::append_range(saves, updates);
    for (auto [loc, state, value] : saves) {
      builder.setLoc(loc);
      builder.store(state, value);
    }
    builder.setLoc(evolve.getLoc());
  }

  EvolveOp evolve;
  SymbolTable &symbols;
  FormulaBuilder builder;
};

struct ExpandEvolve : impl::ExpandEvolveBase<ExpandEvolve> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SmallVector<EvolveOp> evolves;
    getOperation().walk([&](EvolveOp evolve) { evolves.push_back(evolve); });
    for (EvolveOp evolve : evolves)
      Expander(evolve, symbols).expand();
  }
};

} // namespace
} // namespace fusion::field
