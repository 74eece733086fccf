#include "Frontend/Formulas/Reader.h"

#include "Frontend/Formulas/Builtins.h"
#include "Frontend/Formulas/Routines.h"
#include "Frontend/Terms/Reach.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fusion::frontend {

using ast::Expr;

void giveName(Term term, const ast::Name &name, MLIRContext *context) {
  bool isPlain = term->kind == Node::Kind::Constant || term->kind == Node::Kind::Load ||
                 term->kind == Node::Kind::Boundary;
  if (!isPlain && !term->name && !name.place.file->isPrelude)
    term->name = StringAttr::get(context, name.text);
}

Term Reader::value(const Expr &expr) const {
  constexpr unsigned deepest = 10'000;
  llvm::SaveAndRestore nesting(session.depth, session.depth + 1);
  if (session.depth > deepest)
    session.reporter.fail(expr.place, tag::tooLarge, "calls are nested too deeply");
  session.reporter.spend(expr.place);

  switch (expr.kind) {
  case Expr::Kind::Number:
    return at(expr.place).constant(expr.number);
  case Expr::Kind::Text:
    return at(expr.place).text(expr.text);
  case Expr::Kind::Name:
    return named(expr.name());
  case Expr::Kind::Group:
    return value(expr.operands.front());
  case Expr::Kind::List:
    return at(expr.place).list(each(expr.operands, [&](const Expr &item) { return fixed(item); }));
  case Expr::Kind::Operator:
    return operation(expr);
  case Expr::Kind::Chain:
    return chain(expr);
  case Expr::Kind::Call:
    return call(expr);
  case Expr::Kind::Shift:
    return shift(expr);
  case Expr::Kind::Pick:
    return pick(expr);
  case Expr::Kind::Body:
    return body(expr);
  }
  llvm_unreachable("unknown kind of formula");
}

Term Reader::asNumber(Term term, Place place) const {
  if (term->sort == Sort::Text)
    session.reporter.fail(place, tag::type, "expected a number, not text",
                          {"text can only be compared with other text, by '==' or '!='"});
  if (term->sort == Sort::List)
    session.reporter.fail(place, tag::type, "expected a number, not a list",
                          {"take an item with 'pick(list, i)'"});
  return term;
}

Term Reader::number(const Expr &expr) const { return asNumber(value(expr), expr.place); }

std::vector<Term> Reader::numbers(ArrayRef<Expr> exprs) const {
  return each(exprs, [&](const Expr &expr) { return number(expr); });
}

std::vector<Term> Reader::numbers(ArrayRef<ast::Labelled> entries) const {
  return each(entries, [&](const ast::Labelled &entry) { return number(entry.value); });
}

Term Reader::text(const Expr &expr) const {
  Term term = value(expr);
  if (term->sort != Sort::Text)
    session.reporter.fail(expr.place, tag::type, "expected text, not " + wordFor(term->sort));
  return term;
}

Term Reader::scalar(const Expr &expr, std::optional<Sort> widest) const {
  Term term = number(expr);
  if (!term->dims.empty())
    session.reporter.fail(
        expr.place, tag::notScalar, "expected a scalar, but this has axes " + describe(term->dims),
        {widest == Sort::Bool
             ? "reduce it, as in 'maxval(C, x)'; to act on some points only, write 'u = E where C'"
             : "reduce it, as in 'maxval(e, x)', or pick a point, as in 'e[x: 0]'"});
  if (widest == Sort::Bool)
    at(expr.place).requireCondition(term);
  if (widest == Sort::Int)
    term = at(expr.place).asInt(term, "this");
  if (widest && term->sort > *widest)
    session.reporter.fail(expr.place, tag::type,
                          "this must be " + wordFor(*widest) + ", not " + wordFor(term->sort));
  proveInside(session.graph, expr.place, term, {});
  return at(expr.place).widen(term, widest.value_or(Sort::Bool));
}

Term Reader::fixed(const Expr &expr, std::optional<Sort> widest) const {
  Term term = scalar(expr, widest);
  if (!term->isFixed())
    session.reporter.fail(expr.place, tag::notFixed, "this may depend only on params",
                          {"it is needed before the run, so it cannot use a field, 't' or 'step'"});
  return term;
}

Meaning Reader::argument(const Expr &expr) const {
  if (expr.kind == Expr::Kind::Name) {
    const Meaning &found = find(expr.name());
    if (std::holds_alternative<const Axis *>(found) || std::holds_alternative<Field *>(found) ||
        std::holds_alternative<std::shared_ptr<Grid>>(found))
      return found;
  }
  return value(expr);
}

Term Reader::valueOf(Formula &formula) const {
  return formula.value.get([&] {
    Term term = Reader(session, formula.scope).value(*formula.body);
    if (formula.name)
      giveName(term, *formula.name, session.graph.context);
    return term;
  });
}

Term Reader::multiplierOf(Filter &filter) const {
  Place place = filter.multiplier.body->place;
  Term term = asNumber(valueOf(filter.multiplier), place);
  for (const Axis *modes : filter.modes)
    if (term->has(modes->partner))
      session.reporter.fail(place, tag::transform,
                            "the multiplier may not depend on " + modes->partner->quoted(),
                            {"along a filtered axis, it may use only the mode number"});
  return term;
}

Term Reader::valueOf(Field &target, const ast::Name &use) const {
  const State *state = target.state;
  if (!session.fieldsAreComplete)
    throw TooEarly{{session.reporter.visible(use.place), state->name.str()}};
  if (target.isBuilding)
    session.reporter.fail(use.place, tag::boundary,
                          "a boundary rule of " + state->quoted() + " reads that field itself",
                          {"copy the value to another field in a statement, and use that"});
  // A field with no rules is loaded anew, so that the load has the place of this use.
  if (state->rules.empty())
    return at(use.place).load(state);
  Term ruled = target.value.get([&] {
    llvm::SaveAndRestore building(target.isBuilding, true);
    auto ends = llvm::seq<std::size_t>(2 * state->rules.size());
    return at(state->place)
        .boundary(state, each(ends, [&](std::size_t end) {
                    const Rule &rule = state->rules[end / 2];
                    const Field::Given &given = target.givens.at(rule.axis)[end % 2];
                    Term formula =
                        Reader(session, given.scope).number(given.call->operands.front());
                    return at(given.call->place).given(formula, *state, rule, end % 2);
                  }));
  });
  return at(use.place).boundary(state, ArrayRef(ruled->operands).drop_front());
}

Term Reader::named(const ast::Name &name) const {
  const Meaning &found = find(name);
  if (const auto *term = std::get_if<Term>(&found))
    return *term;
  if (const auto *one = std::get_if<const Axis *>(&found))
    return at(name.place).profile(field::Profile::coordinate, *one);
  if (const auto *target = std::get_if<Field *>(&found))
    return valueOf(**target, name);
  if (const auto *formula = std::get_if<std::shared_ptr<Formula>>(&found))
    return valueOf(**formula);
  if (std::holds_alternative<std::shared_ptr<Grid>>(found))
    refuseKind(name, "a value", {"name one of its axes"});
  refuseKind(name, "a value", {"call it, as in " + quote(name.text + "(...)")});
}

Term Reader::operation(const Expr &expr) const {
  std::vector<Term> operands = numbers(expr.operands);
  if (expr.text == "if")
    return at(expr.place).select(operands[0], operands[1], operands[2]);
  if (expr.text == "pos")
    return at(expr.place).widen(operands[0], Sort::Int);
  return at(expr.place)
      .map(expr.text == "not" ? MapKind::logical_not : MapKind::neg, operands, expr.text);
}

Term Reader::chain(const Expr &expr) const {
  std::vector<Term> operands = each(expr.operands, [&](const Expr &one) { return value(one); });
  Term result = operands.front();
  for (auto [index, op] : llvm::enumerate(expr.operators))
    result = binary(op, result, operands[index + 1], expr.operands[index + 1]);
  return result;
}

static bool isIntLiteral(const Expr &expr) {
  if (expr.kind == Expr::Kind::Group)
    return isIntLiteral(expr.operands.front());
  return expr.kind == Expr::Kind::Number && std::holds_alternative<std::int64_t>(expr.number);
}

Term Reader::binary(const ast::Name &op, Term left, Term right, const Expr &rightTree) const {
  using enum MapKind;
  static const llvm::StringMap<MapKind> kinds = {
      {"+", add}, {"-", sub}, {"*", mul}, {"/", div},           {"//", floor_div},
      {"%", mod}, {"^", pow}, {"==", eq}, {"!=", ne},           {"<", lt},
      {"<=", le}, {">", gt},  {">=", ge}, {"and", logical_and}, {"or", logical_or}};
  Operations make = at(op.place);
  if (op.text == "equals")
    return make.residual(asNumber(left, op.place), asNumber(right, op.place));
  MapKind kind = kinds.at(op.text);
  if ((kind == eq || kind == ne) && left->sort == Sort::Text && right->sort == Sort::Text) {
    Term same = make.sameText(left, right);
    return kind == eq ? same : make.map(logical_not, same);
  }
  left = asNumber(left, op.place);
  right = asNumber(right, op.place);
  if (kind == pow && !isIntLiteral(rightTree))
    left = make.widen(left, Sort::Real);
  return make.map(kind, {left, right}, op.text);
}

Term Reader::shift(const Expr &expr) const {
  Term term = number(expr.operands.front());
  auto names = llvm::map_to_vector(expr.offsets, [](const ast::Offset &one) { return one.axis; });
  for (auto [along, offset] : llvm::zip(axes(names, false), expr.offsets))
    term = at(expr.place).shift(term, along, offset.halves);
  return term;
}

Term Reader::pick(const Expr &expr) const {
  Term term = number(expr.operands.front());
  auto names = llvm::map_to_vector(expr.labelled, [](const auto &entry) { return entry.label; });
  Axes picked = axes(names, false);
  return at(expr.place).pick(term, picked, numbers(expr.labelled));
}

Term Reader::call(const Expr &expr) const {
  const Meaning &found = find(expr.name());
  if (const auto *builtin = std::get_if<const Builtin *>(&found))
    return (*builtin)->read(*this, expr);
  if (const auto *function = std::get_if<std::shared_ptr<Function>>(&found))
    return expand(expr, *function);
  if (const auto *routine = std::get_if<const Routine *>(&found))
    return callRoutine(*this, expr, **routine);
  if (const auto *filter = std::get_if<std::shared_ptr<Filter>>(&found)) {
    expectArguments(expr, 1, 1);
    Term input = number(expr.operands.front());
    return at(expr.place).filter(input, multiplierOf(**filter), (*filter)->modes);
  }
  if (std::holds_alternative<std::shared_ptr<Pipeline>>(found))
    refuseKind(expr.name(), "a function", {"a pipeline gives no value; call it as a statement"});
  refuseKind(expr.name(), "a function",
             {"a shift is written " + quote(expr.text + "[x+1]") + ", a pick " +
              quote(expr.text + "[x: 0]") + ", and a product " + quote(expr.text + "*(...)")});
}

Term Reader::expand(const Expr &expr, const std::shared_ptr<Function> &function) const {
  auto arguments = each(expr.operands, [&](const Expr &one) { return argument(one); });
  Reader inner = bind(expr, function->scope, *function->tree->parameters, arguments);
  return session.calls[{function, arguments}].get([&] {
    Reporter::Call inside(session.reporter, expr.name());
    return inner.value(function->tree->body);
  });
}

Term Reader::body(const Expr &expr) const {
  Reader inner(session, scope.nested());
  for (const ast::Let &let : expr.lets)
    inner.define(let);
  return inner.value(expr.operands.front());
}

} // namespace fusion::frontend
