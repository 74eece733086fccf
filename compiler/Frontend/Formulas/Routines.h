// `extern`: pure functions that the user links in.
#pragma once

#include "Frontend/Formulas/Reader.h"

#include <deque>

namespace fusion::frontend {

Routine readRoutine(Reporter &reporter, const ast::Extern &tree, std::int64_t number);

Term callRoutine(const Reader &reader, const ast::Expr &call, const Routine &routine);

/// For the manifest: the name, the types and the place of each.
ArrayAttr describeRoutines(MLIRContext *context, const std::deque<Routine> &routines);

} // namespace fusion::frontend
