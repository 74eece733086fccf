// Constants, lists, pointwise operations, and broadcasting.
#include "Frontend/Terms/Operations.h"

namespace fusion::frontend {
namespace {

constexpr std::array numberSorts = {Sort::Bool, Sort::Int, Sort::Real, Sort::Complex};

Sort widestOf(ArrayRef<Term> terms, Sort least) {
  for (Term term : terms)
    least = std::max(least, term->sort);
  return least;
}

Notes remedyFor(MapKind kind, Sort found) {
  if (found == Sort::Complex)
    return {"take 'real', 'imag' or 'abs' of the value first"};
  if (kind == MapKind::floor_div)
    return {"write 'floor(a / b)'"};
  return {"compare the number with something, as in 'n != 0'"};
}

} // namespace

Term Operations::constant(const ast::Number &number) const {
  Builder builder(graph.context);
  Node node{Kind::Constant, numberSorts.at(number.index())};
  if (const auto *truth = std::get_if<bool>(&number))
    node.attribute = builder.getBoolAttr(*truth);
  else if (const auto *whole = std::get_if<std::int64_t>(&number))
    node.attribute = builder.getI64IntegerAttr(*whole);
  else if (const auto *real = std::get_if<double>(&number))
    node.attribute = builder.getF64FloatAttr(*real);
  else if (const auto *pair = std::get_if<std::complex<double>>(&number))
    node.attribute = builder.getF64ArrayAttr({pair->real(), pair->imag()});
  return add(node);
}

Term Operations::text(StringRef value) const {
  return add({.kind = Kind::Constant,
              .sort = Sort::Text,
              .attribute = StringAttr::get(graph.context, value)});
}

Term Operations::sameText(Term left, Term right) const {
  return add({Kind::SameText, Sort::Bool, {}, {left, right}});
}

Term Operations::list(ArrayRef<Term> items, Sort least) const {
  Node node{Kind::List, Sort::List};
  for (Sort common = widestOf(items, least); Term item : items)
    node.operands.push_back(widen(item, common));
  return add(node);
}

Term Operations::listCount(Term list) const {
  return add({Kind::ListCount, Sort::Int, {}, {list}});
}

Term Operations::listItem(Term list, Term index) const {
  Sort sort = list->operands.empty() ? Sort::Real : list->operands.front()->sort;
  return add({Kind::ListItem, sort, index->dims, {list, asInt(index, "an index")}});
}

Term Operations::load(const State *state) const {
  return add({.kind = Kind::Load, .sort = state->sort, .dims = state->dims, .state = state});
}

Term Operations::frozen(Term term, Value value) const {
  return add({.kind = Kind::Frozen,
              .sort = term->sort,
              .dims = term->dims,
              .operands = {term},
              .value = value});
}

Term Operations::widen(Term term, Sort least) const {
  if (term->sort >= least)
    return term;
  if (term->kind == Kind::Constant && term->literal && least == Sort::Real)
    return constant(*term->literal);
  return add({Kind::Map, least, term->dims, {term}, {}, std::int64_t(MapKind::convert)});
}

Term Operations::map(MapKind kind, ArrayRef<Term> operands, StringRef spelling) const {
  Sort widest = widestOf(operands, Sort::Bool);
  if (widest <= Sort::Int &&
      llvm::is_contained({MapKind::floor, MapKind::ceil, MapKind::round}, kind))
    return widen(operands.front(), Sort::Int);
  // Operands are promoted to the narrowest type that the op takes.
  for (Sort common : llvm::drop_begin(numberSorts, static_cast<unsigned>(widest))) {
    SmallVector<Type> elements(operands.size(), typeFor(graph.context, common));
    Type element = field::mapResultElement(kind, elements);
    if (!element)
      continue;
    Sort sort = *llvm::find_if(numberSorts,
                               [&](Sort sort) { return typeFor(graph.context, sort) == element; });
    Node node{Kind::Map, sort, mergeAll({}, operands), {}, {}, std::int64_t(kind)};
    for (Term operand : operands)
      node.operands.push_back(widen(operand, common));
    return addMap(node, operands);
  }
  fail(tag::type,
       quote(spelling.empty() ? stringifyMapKind(kind) : spelling) + " does not take " +
           wordFor(widest) + " values",
       remedyFor(kind, widest));
}

Term Operations::select(Term condition, Term then, Term otherwise) const {
  requireCondition(condition);
  Sort sort = std::max(then->sort, otherwise->sort);
  return addMap({Kind::Map,
                 sort,
                 mergeAll({}, {condition, then, otherwise}),
                 {condition, widen(then, sort), widen(otherwise, sort)},
                 {},
                 std::int64_t(MapKind::select)},
                {condition, then, otherwise});
}

Term Operations::conform(Term term, const State &target, const std::string &what) const {
  DenseMap<Term, Term> retyped;
  term = readingAs(target.sort, term, retyped);
  Note declared(target.place,
                target.quoted() + " is declared " +
                    (target.dims.empty() ? "as a scalar" : "over " + describe(target.dims)));
  for (Dim dim : term->dims) {
    std::string axis = dim.axis.str();
    std::optional<Points> points = field::pointsAlong(target.dims, dim.axis);
    if (!points)
      fail(tag::extraAxis,
           what + " has axis " + quote(axis) + ", which " + target.quoted() + " lacks",
           {declared, "reduce over it, as in 'sum(e, " + axis + ")', or pick a point, as in 'e[" +
                          axis + ": 0]'"});
    if (dim.points != Points::Either && dim.points != *points)
      fail(tag::location,
           what + " lies at " + (dim.points == Points::Half ? "half" : "whole") + " points along " +
               quote(axis) + ", but " + target.quoted() + " does not",
           {declared, "move the value with 'mid(e, " + axis + ")'"});
  }
  if (term->sort > target.sort)
    fail(tag::type,
         what + " is " + wordFor(term->sort) + ", but " + target.quoted() + " is " +
             wordFor(target.sort),
         {{target.place, "to keep the whole value, declare it ': " + wordFor(term->sort) + "'"},
          term->sort == Sort::Complex ? "to keep a part, take 'real', 'imag' or 'abs'"
                                      : "to make an int, take 'floor', 'ceil' or 'round'"});
  return widen(term, target.sort);
}

void Operations::requireCondition(Term term) const {
  if (term->sort != Sort::Bool)
    fail(tag::type, "a condition must be bool, not " + wordFor(term->sort),
         {"compare the number with something, as in 'n != 0'"});
}

Term Operations::asInt(Term term, const std::string &what) const {
  if (term->sort > Sort::Int)
    fail(tag::type, what + " must be int, not " + wordFor(term->sort),
         {"'//', 'floor', 'ceil' and 'round' give ints; '/' never does"});
  return widen(term, Sort::Int);
}

void Operations::requireAtLeast(Term term, std::int64_t least, const std::string &message) const {
  if (!term->literal)
    graph.requirements.push_back(
        {map(MapKind::ge, {term, integer(least)}), graph.reporter.visible(place), message});
  else if (*term->literal < static_cast<double>(least))
    fail(tag::badValue, message);
}

Dims Operations::merge(ArrayRef<Dim> left, ArrayRef<Dim> right) const {
  if (std::optional<Dims> merged = field::merge(left, right))
    return *merged;
  std::string axis =
      llvm::find_if(right, [&](Dim dim) { return !field::merge(left, dim); })->axis.str();
  fail(tag::location, "whole and half points are mixed along " + quote(axis),
       {"one value lies over " + describe(left) + ", and the other over " + describe(right),
        "move one of them with 'mid(e, " + axis + ")'"});
}

Dims Operations::mergeAll(Dims dims, ArrayRef<Term> terms) const {
  for (Term term : terms)
    dims = merge(dims, term->dims);
  return dims;
}

Dims Operations::without(ArrayRef<Dim> dims, const Axes &axes) const {
  return field::without(dims, namesOf(graph.context, axes));
}

Term Operations::broadcast(Term term, ArrayRef<Dim> dims) const {
  Dims merged = merge(term->dims, dims);
  return merged == term->dims ? term : add({Kind::Broadcast, term->sort, merged, {term}});
}

Term Operations::withAxes(Term term, const Axes &axes) const {
  return broadcast(term, llvm::map_to_vector(axes, [](const Axis *axis) {
                     return Dim{axis->name, Points::Either};
                   }));
}

SmallVector<Term> Operations::asPositions(ArrayRef<Term> terms) const {
  if (widestOf(terms, Sort::Real) == Sort::Complex)
    fail(tag::type, "a position must be real, not complex");
  return llvm::map_to_vector(terms, [&](Term term) { return widen(term, Sort::Real); });
}

} // namespace fusion::frontend
