// The loop in which a library waits for its host, and does what that asks.
#pragma once

#include "Frontend/Program/Program.h"

#include <deque>

namespace fusion::frontend {

class Service {
public:
  Service(Program &program, const Reader &reader, Place place, std::deque<Field> &fields,
          ArrayRef<std::shared_ptr<Pipeline>> pipelines);

  /// `emitSteps` emits the time loop, if there is one.
  void emit(function_ref<void()> emitSteps);

  /// For the top of the time loop: whether this step's records are wanted, and not yet made.
  Term claimRecords();
  /// For the time loop's exit. Given whether the run has another step, gives whether to take it
  /// now.
  Term goesOn(Term more);

private:
  const State *declare(const Twine &name, Sort sort);
  /// Declares a scalar that the runtime sets at this point.
  Term ask(const Twine &name, Sort sort);
  void emitIf(Term condition, function_ref<void()> fill);
  void emitWait();
  /// Takes over what the host has written to the fields that the spec changes, or to the others.
  /// Gives whether it has written to any of the second kind.
  Term emitTakes(bool changing);
  /// `types` has an `i` or an `r` for each argument.
  void emitBody(const Pipeline &pipeline, StringRef types);
  /// Checks such a call, and leaves no trace of it.
  bool takes(const Pipeline &pipeline, StringRef types);
  /// Nothing if the pipeline cannot take numbers.
  std::optional<std::string> typesFor(const Pipeline &pipeline);

  Program &program;
  const Reader &reader;
  Place place;
  Operations make;
  std::deque<Field> &fields;
  ArrayRef<std::shared_ptr<Pipeline>> pipelines;
  std::map<std::string, const State *> states;
  /// Terms know values by their address, so these are erased only at the end.
  std::vector<Operation *> trials;
};

} // namespace fusion::frontend
