// Reads the syntax of a formula as a term, or as whatever else its position calls for.
#pragma once

#include "Frontend/Formulas/Scope.h"
#include "Frontend/Terms/Operations.h"

namespace fusion::frontend {

/// Thrown where a field is read before all boundary rules are known. Only a `check` may go on.
struct TooEarly {
  ast::Name field;
};

class Index;

/// What all the readers of one spec share.
struct Session {
  Session(MLIRContext *context, Reporter &reporter)
      : reporter(reporter), graph(context, reporter) {}

  /// Begins a declaration or a statement.
  void startItem() {
    graph.startItem();
    calls.clear();
  }

  Reporter &reporter;
  Graph graph;
  Index *index = nullptr; ///< Only for an editor.
  bool fieldsAreComplete = false;
  std::map<std::string, Place> topLevelNames; ///< Those not yet declared too.
  /// A call is expanded once for each list of arguments, so nesting does not multiply the work.
  std::map<std::pair<std::shared_ptr<Function>, std::vector<Meaning>>, Lazy> calls;
  unsigned depth = 0; ///< Of the formulas being read.
};

/// Lists the labels that a call may have.
using Labels = ArrayRef<std::string>;

class Reader {
public:
  Reader(Session &session, Scope scope) : session(session), scope(std::move(scope)) {}

  Operations at(Place place) const { return {session.graph, place}; }

  // Names.cpp

  const Meaning &find(const ast::Name &name) const;
  /// Null, and no error, for a name that is not visible.
  const Scope::Binding *lookUp(const ast::Name &name) const;
  void declare(const ast::Name &name, Meaning meaning);

  /// Declares a name with the meaning that `make` gives, or as unknowable if that is refused.
  void declareWith(const ast::Name &name, function_ref<Meaning()> make);

  /// Declares a formula or a function.
  void define(const ast::Let &let);

  /// The reader of the body of a function or pipeline that was declared in `outer`.
  Reader bind(const ast::Expr &call, const Scope &outer, ArrayRef<ast::Name> parameters,
              ArrayRef<Meaning> arguments) const;

  Field &field(const ast::Name &name) const;
  const Axis *axis(const ast::Name &name) const;
  const Axis *axis(const ast::Expr &expr) const { return axis(axisName(expr)); }
  ast::Name axisName(const ast::Expr &expr) const;

  /// Distinct axes. With `grids`, a grid stands for its axes.
  Axes axes(ArrayRef<ast::Name> names, bool grids) const;
  Axes axes(ArrayRef<ast::Expr> exprs) const;

  /// Checks how many plain arguments a call has, and its labels.
  void expectArguments(const ast::Expr &call, std::size_t least, std::size_t most,
                       Labels labels = {}) const;
  void expectCount(const ast::Expr &call, std::size_t least, std::size_t most) const;
  static constexpr std::size_t anyNumber = -1;

  /// Reports that a name is not `wanted`, which is worded as by `kindOf`.
  [[noreturn]] void refuseKind(const ast::Name &name, const std::string &wanted,
                               Notes notes = {}) const;

  // Reader.cpp

  /// A number, text or a list.
  Term value(const ast::Expr &expr) const;
  Term number(const ast::Expr &expr) const;
  Term text(const ast::Expr &expr) const;

  /// A number with no axes, widened to `widest`, the widest that it may be.
  Term scalar(const ast::Expr &expr, std::optional<Sort> widest = {}) const;

  /// A scalar that depends on params alone.
  Term fixed(const ast::Expr &expr, std::optional<Sort> widest = {}) const;

  /// A bare axis, grid or field stands for itself; anything else is a value.
  Meaning argument(const ast::Expr &expr) const;

  Term valueOf(Formula &formula) const;
  Term multiplierOf(Filter &filter) const;
  Term valueOf(Field &target, const ast::Name &use) const;

  /// Reads every item, so that each error among them is reported before any is acted on.
  template <class Items, class Read>
  static auto each(const Items &items, Read read) {
    std::vector<decltype(read(*items.begin()))> results;
    for (const auto &item : items)
      attempt([&] { results.push_back(read(item)); });
    if (results.size() != items.size())
      throw Refusal();
    return results;
  }

  std::vector<Term> numbers(ArrayRef<ast::Expr> exprs) const;
  std::vector<Term> numbers(ArrayRef<ast::Labelled> entries) const;

  Session &session;
  Scope scope;

private:
  Term asNumber(Term term, Place place) const;
  Term named(const ast::Name &name) const;
  Term operation(const ast::Expr &expr) const;
  Term chain(const ast::Expr &expr) const;
  Term binary(const ast::Name &op, Term left, Term right, const ast::Expr &rightTree) const;
  Term shift(const ast::Expr &expr) const;
  Term pick(const ast::Expr &expr) const;
  Term call(const ast::Expr &expr) const;
  Term expand(const ast::Expr &expr, const std::shared_ptr<Function> &function) const;
  Term body(const ast::Expr &expr) const;
};

/// Gives a term the name of the `let` that binds it, for reports and generated code.
void giveName(Term term, const ast::Name &name, MLIRContext *context);

} // namespace fusion::frontend
