// The reader's handling of names and argument lists.
#include "Frontend/Formulas/Index.h"
#include "Frontend/Formulas/Reader.h"

namespace fusion::frontend {

static Note declaredLater(Place use, Place declaration) {
  bool hasBegun = use.file == declaration.file &&
                  std::pair(declaration.line, declaration.column) < std::pair(use.line, use.column);
  return {declaration, hasBegun ? "a declaration cannot use its own name; there is no recursion"
                                : "it is declared here; move this above its first use"};
}

const Scope::Binding *Reader::lookUp(const ast::Name &name) const {
  const Scope::Binding *binding = scope.find(name.text);
  if (binding && session.index)
    session.index->note(*binding, name.place);
  return binding;
}

const Meaning &Reader::find(const ast::Name &name) const {
  if (const Scope::Binding *binding = lookUp(name)) {
    if (std::holds_alternative<Unknowable>(binding->meaning))
      throw Refusal();
    return binding->meaning;
  }
  const Doubts &doubts = session.reporter.doubts;
  auto later = session.topLevelNames.find(name.text);
  bool isLater = later != session.topLevelNames.end();
  if (!isLater && (doubts.allNames || doubts.names.contains(name.text)))
    throw Refusal();
  Notes notes = suggest(name.text, scope.names());
  if (isLater)
    notes = {declaredLater(name.place, later->second)};
  else if (name.text == "dt")
    notes = {"'dt' has a value only in the body of 'run'; pass it as an argument, or declare "
             "'param dt'"};
  session.reporter.fail(name.place, tag::unknownName, "unknown name " + quote(name.text), notes);
}

void Reader::declare(const ast::Name &name, Meaning meaning) {
  scope.declare(session.reporter, name, std::move(meaning));
  lookUp(name);
}

void Reader::declareWith(const ast::Name &name, function_ref<Meaning()> make) {
  Meaning meaning;
  try {
    attempt([&] { meaning = make(); });
  } catch (const TooEarly &early) {
    session.reporter.report(early.field.place, tag::notFixed,
                            "field " + quote(early.field.text) + " cannot be used here",
                            {{name.place, quote(name.text) + " may depend only on params"}});
  }
  declare(name, meaning);
}

void Reader::define(const ast::Let &let) {
  if (let.parameters)
    declare(let.name, std::make_shared<Function>(Function{&let, scope, let.isStencil}));
  else
    declare(let.name, std::make_shared<Formula>(Formula{&let.body, scope, &let.name}));
}

Reader Reader::bind(const ast::Expr &call, const Scope &outer, ArrayRef<ast::Name> parameters,
                    ArrayRef<Meaning> arguments) const {
  if (!call.labelled.empty() || arguments.size() != parameters.size()) {
    auto names = llvm::map_range(parameters, [](const ast::Name &name) { return name.text; });
    session.reporter.fail(call.place, tag::arguments,
                          quote(call.text) + " takes " + counted(parameters.size(), "argument") +
                              (call.labelled.empty() ? ", not " + std::to_string(arguments.size())
                                                     : ", with no labels"),
                          {"call it as " + quote(call.text + "(" + llvm::join(names, ", ") + ")")});
  }
  Reader inner(session, outer.nested());
  for (auto [parameter, argument] : llvm::zip(parameters, arguments))
    inner.declare(parameter, argument);
  return inner;
}

void Reader::refuseKind(const ast::Name &name, const std::string &wanted, Notes notes) const {
  const Scope::Binding *binding = scope.find(name.text);
  std::string found = kindOf(binding->meaning);
  // The prelude's own names mean nothing to its user.
  if (name.place.file->isPrelude)
    session.reporter.fail(name.place, tag::wrongKind,
                          "an argument is " + found + ", where " + wanted + " is needed", notes);
  if (binding->name.place.file)
    notes.emplace(notes.begin(), binding->name.place, "it is declared here");
  session.reporter.fail(name.place, tag::wrongKind,
                        quote(name.text) + " is " + found + ", not " + wanted, notes);
}

Field &Reader::field(const ast::Name &name) const {
  if (const auto *found = std::get_if<Field *>(&find(name)))
    return **found;
  refuseKind(
      name, "a field",
      {"only a field can change; " + quote("field " + name.text) + " declares a scalar one"});
}

const Axis *Reader::axis(const ast::Name &name) const {
  if (const auto *found = std::get_if<const Axis *>(&find(name)))
    return *found;
  refuseKind(name, "an axis");
}

ast::Name Reader::axisName(const ast::Expr &expr) const {
  if (expr.kind != ast::Expr::Kind::Name)
    session.reporter.fail(expr.place, tag::wrongKind, "expected the name of an axis");
  return expr.name();
}

Axes Reader::axes(ArrayRef<ast::Name> names, bool grids) const {
  Axes all;
  each(names, [&](const ast::Name &name) {
    const auto *grid = grids ? std::get_if<std::shared_ptr<Grid>>(&find(name)) : nullptr;
    for (const Axis *one : grid ? (*grid)->axes : Axes{axis(name)}) {
      if (llvm::is_contained(all, one))
        session.reporter.fail(name.place, tag::duplicate,
                              "axis " + one->quoted() + " is named twice");
      all.push_back(one);
    }
    return true;
  });
  return all;
}

Axes Reader::axes(ArrayRef<ast::Expr> exprs) const {
  return axes(each(exprs, [&](const ast::Expr &expr) { return axisName(expr); }), true);
}

void Reader::expectCount(const ast::Expr &call, std::size_t least, std::size_t most) const {
  std::size_t given = call.operands.size();
  if (given >= least && given <= most)
    return;
  std::string wanted = given < least ? "at least " : "at most ";
  session.reporter.fail(call.place, tag::arguments,
                        quote(call.text) + " takes " + (least == most ? "" : wanted) +
                            counted(given < least ? least : most, "argument") + ", not " +
                            std::to_string(given));
}

void Reader::expectArguments(const ast::Expr &call, std::size_t least, std::size_t most,
                             Labels labels) const {
  each(call.labelled, [&](const ast::Labelled &entry) {
    if (llvm::is_contained(labels, entry.label.text))
      return true;
    Notes notes = suggest(entry.label.text, labels);
    notes.emplace_back(labels.empty() ? "it takes no labelled argument"
                                      : "a label may be " + alternatives(labels));
    session.reporter.fail(entry.label.place, tag::arguments,
                          quote(call.text) + " takes no " + quote(entry.label.text + ":"), notes);
  });
  expectCount(call, least, most);
}

} // namespace fusion::frontend
