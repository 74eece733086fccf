// What a checkpoint holds, where it is taken, and how a run goes on from it.
#pragma once

#include "Frontend/Program/Program.h"

namespace fusion::frontend {

class Restart {
public:
  /// Emits the choice between a restart and a fresh start.
  Restart(Program &program, Place place);

  /// Runs `fill` with `body` at the end of what only a fresh start does.
  void afresh(function_ref<void()> fill);

  /// Has a restart test a condition on the fields that it has restored.
  void check(Term condition, Place where, StringRef message);

  /// Makes a state part of every checkpoint. `value` is what is saved of it.
  void keep(const State &state, Term value);
  /// Tells the runtime, with each checkpoint, a scalar that is not restored.
  void note(const Twine &name, Term value);
  /// Declares a part of the clock that checkpoints keep.
  const State *keepClock(StringRef name, Sort sort);
  /// A scalar that is evaluated here, unless the checkpoint has its value from the first job.
  Term keepFirstValue(StringRef name, Term term);

  /// Emits the place where a checkpoint may be taken; call it once, when all that it holds is
  /// known.
  void emitCheckpoint(Term isLast);

private:
  struct Item {
    StringAttr name;
    Dims order;
    Term value;
  };

  void restore(const State &state, scf::IfOp branch);

  Program &program;
  Place place;
  scf::IfOp choice;
  std::vector<Item> kept;
};

} // namespace fusion::frontend
