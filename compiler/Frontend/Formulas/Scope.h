// Names, and what they stand for.
#pragma once

#include "Frontend/Reporter.h"
#include "Frontend/Terms/Term.h"

#include <memory>

namespace fusion::frontend {

struct Grid;
struct Field;
struct Formula;
struct Function;
struct Filter;
struct Pipeline;
struct Builtin;
struct Routine;

/// The meaning of a name whose declaration was refused. Its uses are refused in silence.
struct Unknowable {
  auto operator<=>(const Unknowable &) const = default;
};

using Meaning =
    std::variant<Unknowable, Term, const Axis *, std::shared_ptr<Grid>, Field *,
                 std::shared_ptr<Formula>, std::shared_ptr<Function>, std::shared_ptr<Filter>,
                 std::shared_ptr<Pipeline>, const Builtin *, const Routine *>;

/// `a field`, `an axis`, ...
std::string kindOf(const Meaning &meaning);

/// The names that are visible at one point of a spec. A copy does not see later declarations.
class Scope {
public:
  struct Binding {
    ast::Name name; ///< A built-in name has no place.
    Meaning meaning;
    unsigned level;
    std::shared_ptr<const Binding> previous;
  };

  /// A scope inside this one, whose names hide those here.
  Scope nested() const;

  /// Reports a name that this scope has already, and keeps its first meaning.
  void declare(Reporter &reporter, const ast::Name &name, Meaning meaning);

  const Binding *find(std::string_view name) const;

  /// Every visible name, the latest first.
  std::vector<std::string> names() const;

private:
  std::shared_ptr<const Binding> last;
  unsigned level = 0;
};

struct Grid {
  Axes axes;
};

/// A term that is built when it is first wanted.
struct Lazy {
  Term term = nullptr;
  bool isRefused = false;

  Term get(function_ref<Term()> build);
};

struct Field {
  /// One end's rule along one axis, as written.
  struct Given {
    const ast::Expr *call;
    Scope scope;
  };

  State *state;
  std::map<const Axis *, SmallVector<Given, 2>> givens = {};
  Lazy value = {};                  ///< The field as formulas read it, with its rules applied.
  bool isBuilding = false;          ///< Its rules are being read.
  std::optional<Place> change = {}; ///< A statement that writes to it.
};

/// A `let` with no parameters, at the top level or in a function.
struct Formula {
  const ast::Expr *body;
  Scope scope;
  const ast::Name *name = nullptr;
  Lazy value = {};
};

struct Function {
  const ast::Let *tree;
  Scope scope;
  bool isStencil; ///< It uses only pointwise operations and shifts.
};

struct Filter {
  Axes modes;
  Formula multiplier;
};

/// A function of the user's own, in C or Fortran.
struct Routine {
  const ast::Extern *tree;
  std::int64_t number;
  SmallVector<Sort> parameters;
  Sort result;
};

struct Pipeline {
  const ast::Pipeline *tree;
  Scope scope;
};

} // namespace fusion::frontend
