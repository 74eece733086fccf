// The module that is being built, and the places in it where ops go.
#pragma once

#include "Frontend/Formulas/Reader.h"
#include "Frontend/Terms/Emitter.h"

namespace fusion::frontend {

class Program {
public:
  /// Makes the entry function and the clock in an empty module.
  Program(Session &session, ModuleOp module, Place place);

  Location at(Place place) const { return locationOf(session.graph.context, place); }

  /// Declares a state's symbol, which has the rules that the state has now.
  void declareState(const State &state);
  const State *declareClock(StringRef name, Sort sort, Place place);

  /// Emits one term at the builder's position, with loads of its own.
  Value emit(Term term, OpBuilder &builder) { return Emitter(session.graph, builder)(term); }
  Value emit(Term term) { return emit(term, body); }

  Value load(const State *state, Place place) {
    return emit(Operations(session.graph, place).load(state));
  }
  void store(const State *state, Value value, Place place) {
    field::StoreOp::create(body, at(place), state->name.getValue(), value, Value());
  }

  /// Runs `fill` with `body` inside a region's block, ahead of its terminator if it has one.
  void inside(Region &region, function_ref<void()> fill);

  Session &session;
  OpBuilder symbols;      ///< In the module, ahead of the function.
  OpBuilder declarations; ///< In `field.declarations`.
  OpBuilder body;         ///< Where the next statement goes.
  const State *time = nullptr, *step = nullptr, *stop = nullptr;
  bool marksStatements = false;
};

} // namespace fusion::frontend
