// Outputs: what each records, and when.
#pragma once

#include "Frontend/Program/Program.h"

namespace fusion::frontend {

struct Output {
  /// Checks an output, and declares its symbol.
  Output(Program &program, const Reader &reader, const ast::Output &tree);

  void emitRecord(Program &program) const;

  /// Records the present step if it is due. `isLast` says whether the run ends here, and
  /// `isWanted`, if given, must hold too.
  void emitIfDue(Program &program, Term isLast, Term isWanted) const;

  /// Whether the present step's record is made only because the run ends. It needs `every`.
  Term isClosing(Program &program, Term isLast) const;

  /// Whether it records only once the run has ended.
  bool isFinal() const { return !every && !when; }

  Place place;
  std::string symbol;
  Term every = nullptr, when = nullptr;
  std::vector<Term> items;
};

} // namespace fusion::frontend
