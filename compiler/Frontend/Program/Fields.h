// The declarations of fields and of their boundary rules.
#pragma once

#include "Frontend/Program/Program.h"

namespace fusion::frontend {

State *readField(const Reader &reader, const ast::Field &tree);

/// Notes the rules' kinds. Their formulas are read when the field first is.
void addRules(const Reader &reader, Field &target, const ast::Boundary &tree);

void emitFirstValue(Program &program, const Reader &reader, const State &state,
                    const ast::Expr &first);

} // namespace fusion::frontend
