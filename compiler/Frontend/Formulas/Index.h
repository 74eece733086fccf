// Where each name is declared and used, and what it stands for: all that an editor asks.
#pragma once

#include "Frontend/Formulas/Scope.h"

#include "llvm/Support/JSON.h"

#include <set>

namespace fusion::frontend {

class Index {
public:
  /// A function's own names keep the meanings of its first call that is checked.
  void note(const Scope::Binding &binding, Place use);

  /// Call it while the meanings still live. `top` is the scope at the end of the spec.
  void settle(const Scope &top);

  llvm::json::Array symbols;

private:
  using Spot = std::tuple<const SourceFile *, unsigned, unsigned>;
  struct Entry {
    ast::Name name;
    Meaning meaning;
    std::set<Spot> uses = {};
  };

  std::map<std::pair<Spot, std::string>, Entry> entries;
};

llvm::json::Value toJSON(Place place);
llvm::json::Value toJSON(const Diagnostic &diagnostic);

} // namespace fusion::frontend
