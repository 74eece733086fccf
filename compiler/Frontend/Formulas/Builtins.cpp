#include "Frontend/Formulas/Builtins.h"

#include <numbers>

namespace fusion::frontend {
namespace {

using ast::Expr;
constexpr std::size_t anyNumber = Reader::anyNumber;

ArrayRef<Expr> argumentsAfter(const Expr &call, std::size_t count) {
  return ArrayRef(call.operands).drop_front(count);
}

/// The case of one of the dialect's enumerations that has the name of the function called.
template <class Enum>
Enum caseFor(const Expr &call) {
  if (std::optional<Enum> found = field::symbolizeEnum<Enum>(call.text))
    return *found;
  llvm_unreachable("the table of built-in functions names no such case");
}

Term pointwise(const Reader &reader, const Expr &call) {
  std::size_t count = call.text == "atan2" ? 2 : 1;
  reader.expectArguments(call, count, count);
  return reader.at(call.place).map(caseFor<MapKind>(call), reader.numbers(call.operands));
}

Term extreme(const Reader &reader, const Expr &call) {
  if (call.operands.size() == 1)
    reader.session.reporter.fail(
        call.place, tag::arguments, quote(call.text) + " takes at least 2 arguments, not 1",
        {"to reduce over an axis, write " + quote(call.text + "val(e, x)")});
  reader.expectArguments(call, 2, anyNumber);
  std::vector<Term> operands = reader.numbers(call.operands);
  Term result = operands.front();
  for (Term next : llvm::drop_begin(operands))
    result = reader.at(call.place).map(caseFor<MapKind>(call), {result, next});
  return result;
}

const Axis *onlyAxis(const Reader &reader, const Expr &call) {
  reader.expectArguments(call, 1, 1);
  return reader.axis(call.operands.front());
}

Term profile(const Reader &reader, const Expr &call) {
  return reader.at(call.place).profile(caseFor<field::Profile>(call), onlyAxis(reader, call));
}

Term property(const Reader &reader, const Expr &call) {
  return reader.at(call.place).property(caseFor<field::Property>(call), onlyAxis(reader, call));
}

Term listFunction(const Reader &reader, const Expr &call) {
  std::size_t count = call.text == "count" ? 1 : 2;
  reader.expectArguments(call, count, count);
  Term list = reader.value(call.operands.front());
  if (list->sort != Sort::List)
    reader.session.reporter.fail(call.operands.front().place, tag::type,
                                 "expected a list, not " + wordFor(list->sort));
  if (count == 1)
    return reader.at(call.place).listCount(list);
  return reader.at(call.place).listItem(list, reader.number(call.operands.back()));
}

Term interior(const Reader &reader, const Expr &call) {
  reader.expectArguments(call, 1, anyNumber, {"width"});
  Operations make = reader.at(call.place);
  Term width = make.integer(1);
  if (const Expr *given = call.find("width")) {
    width = reader.fixed(*given, Sort::Int);
    reader.at(given->place).requireAtLeast(width, 0, "the width must not be negative");
  }
  Term result = nullptr;
  for (const Axis *axis : reader.axes(call.operands)) {
    Term inside = make.interior(axis, width);
    result = result ? make.map(MapKind::logical_and, {result, inside}) : inside;
  }
  return result ? result : make.constant(true);
}

template <Reduction kind>
Term reduction(const Reader &reader, const Expr &call) {
  reader.expectArguments(call, 2, anyNumber, {"where"});
  Term term = reader.number(call.operands.front());
  Axes axes = reader.axes(argumentsAfter(call, 1));
  if (const Expr *where = call.find("where"))
    return reader.at(call.place).reduceWhere(kind, term, axes, reader.number(*where));
  return reader.at(call.place).reduce(kind, term, axes);
}

Term overAxes(const Reader &reader, const Expr &call) {
  reader.expectArguments(call, call.text == "noise" ? 1 : 2, anyNumber);
  Term term = reader.number(call.operands.front());
  Axes axes = reader.axes(argumentsAfter(call, 1));
  Operations make = reader.at(call.place);
  if (call.text == "noise")
    return make.noise(term, axes);
  if (call.text == "fft")
    return make.fft(term, axes);
  if (call.text == "ifft")
    return make.ifft(term, axes);
  if (axes.size() != 1)
    reader.session.reporter.fail(call.place, tag::arguments, "'cumsum' takes one axis");
  return make.cumsum(term, axes.front());
}

Term read(const Reader &reader, const Expr &call) {
  const Expr *record = call.find("record");
  bool hasPositions = call.labelled.size() > (record ? 1 : 0);
  reader.expectCount(call, 2, hasPositions ? 2 : anyNumber);
  Dataset dataset{reader.text(call.operands[0]), reader.text(call.operands[1]), {}};
  if (call.text != "read")
    dataset.sort = call.text == "read_int" ? Sort::Int : Sort::Complex;
  if (call.labelled.empty() || call.operands.size() > 2) {
    Axes axes = reader.axes(argumentsAfter(call, 2));
    return reader.at(call.place)
        .read(dataset, axes, record ? reader.scalar(*record, Sort::Int) : nullptr);
  }
  auto scales = llvm::map_to_vector(
      call.labelled, [](const ast::Labelled &entry) { return StringRef(entry.label.text); });
  return reader.at(call.place).readAt(dataset, scales, reader.numbers(call.labelled));
}

std::pair<field::Interpolant, Term> interpolant(const Reader &reader, const Expr &call) {
  using enum field::Interpolant;
  const Expr *method = call.find("using");
  if (!method)
    return {spline, reader.at(call.place).integer(3)};
  Reporter &reporter = reader.session.reporter;
  if (method->kind != Expr::Kind::Call)
    reporter.fail(method->place, tag::arguments, "expected 'spline(degree)' or 'lagrange(degree)'");
  field::Interpolant kind = chooseCase(reporter, method->name(), "interpolant", spline, lagrange);
  reader.expectArguments(*method, 1, 1);
  return {kind, reader.fixed(method->operands.front(), Sort::Int)};
}

Term interp(const Reader &reader, const Expr &call) {
  reader.expectCount(call, 1, 1);
  Term term = reader.number(call.operands.front());
  SmallVector<ast::Name> names;
  SmallVector<const Expr *> trees;
  for (const ast::Labelled &entry : call.labelled) {
    if (entry.label.text == "using" || entry.label.text == "outside")
      continue;
    names.push_back(entry.label);
    trees.push_back(&entry.value);
  }
  if (names.empty())
    reader.session.reporter.fail(call.place, tag::arguments,
                                 "'interp' needs at least one 'axis: position'");
  Axes axes = reader.axes(names, false);
  auto positions = Reader::each(trees, [&](const Expr *tree) { return reader.number(*tree); });
  auto [kind, degree] = interpolant(reader, call);
  Operations make = reader.at(call.place);
  Term result = make.interp(term, axes, positions, kind, degree);
  const Expr *outside = call.find("outside");
  return outside ? make.unlessOutside(result, axes, positions, reader.number(*outside)) : result;
}

constexpr std::array builtins = {
    Builtin{"sin cos tan asin acos atan atan2 sinh cosh tanh exp log log10 sqrt erf erfc j0 j1 i0 "
            "i0e abs sign real imag conj arg floor ceil round",
            pointwise, true},
    Builtin{"min max", extreme, true},
    Builtin{"index mode", profile, true},
    Builtin{"size spacing length", property, true},
    Builtin{"pick count", listFunction, true},
    Builtin{"interior", interior, true},
    Builtin{"sum", reduction<Reduction::Sum>, false},
    Builtin{"integral", reduction<Reduction::Integral>, false},
    Builtin{"mean", reduction<Reduction::Mean>, false},
    Builtin{"maxval", reduction<Reduction::Maxval>, false},
    Builtin{"minval", reduction<Reduction::Minval>, false},
    Builtin{"cumsum noise fft ifft", overAxes, false},
    Builtin{"read read_complex read_int", read, false},
    Builtin{"interp", interp, false},
};

} // namespace

void declareBuiltins(Reader &reader, Place place) {
  reader.declare({{}, "pi"}, reader.at(place).constant(std::numbers::pi));
  for (const Builtin &builtin : builtins)
    for (StringRef name : llvm::split(builtin.names, ' '))
      reader.declare({{}, name.str()}, &builtin);
}

} // namespace fusion::frontend
