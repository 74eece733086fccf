// A file's text to its declarations.
#pragma once

#include "Frontend/Syntax/Diagnostics.h"
#include "Frontend/Syntax/Tree.h"

#include <set>

namespace fusion::frontend {

/// What is unknown because text could not be read. Later checks keep quiet about these things,
/// since their complaints might only echo the first error.
struct Doubts {
  bool any = false;
  bool allNames = false;       ///< A whole file is missing, which might declare anything.
  std::set<std::string> names; ///< These might have been declared.
  std::set<std::string> rules; ///< These fields might have been given boundary rules.
};

/// Leaves out each declaration, statement or entry that has a syntax error, and goes on.
std::vector<ast::Declaration> parse(const SourceFile &file, Diagnostics &diagnostics,
                                    Doubts &doubts);

} // namespace fusion::frontend
