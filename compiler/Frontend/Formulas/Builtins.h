// The built-in functions: how each reads its arguments.
#pragma once

#include "Frontend/Formulas/Reader.h"

namespace fusion::frontend {

struct Builtin {
  std::string_view names; ///< Separated by spaces.
  Term (*read)(const Reader &reader, const ast::Expr &call);
  bool isStencil; ///< A `stencil` may call it.
};

/// Declares the built-in functions, and `pi`.
void declareBuiltins(Reader &reader, Place place);

} // namespace fusion::frontend
