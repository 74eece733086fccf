// Operations that name axes: profiles, shifts, picks, reductions, noise and boundaries.
#include "Frontend/Terms/Operations.h"

namespace fusion::frontend {

using field::Profile;
using field::Property;

Term Operations::property(Property kind, const Axis *axis) const {
  if ((kind == Property::spacing && axis->isGauss()) ||
      (kind == Property::length && !axis->isUniform() && axis->kind != AxisKind::gauss_legendre))
    fail(tag::axisKind, axis->described() + " has no " + stringifyProperty(kind).str(),
         {{axis->place, "it is declared here"}});
  Sort sort = kind == Property::size ? Sort::Int : Sort::Real;
  return add({Kind::Property, sort, {}, {}, {axis}, std::int64_t(kind)});
}

Term Operations::profile(Profile kind, const Axis *axis) const {
  if (kind == Profile::mode && !axis->isModes())
    fail(tag::axisKind, axis->described() + " has no mode numbers",
         {"'mode' takes an axis declared with 'modes' or 'half_modes'"});
  if (kind == Profile::coordinate && axis->kind == AxisKind::range)
    kind = Profile::index;
  Sort sort = kind == Profile::index || kind == Profile::mode ? Sort::Int : Sort::Real;
  return add({Kind::Profile, sort, {{axis->name, Points::Either}}, {}, {axis}, std::int64_t(kind)});
}

Term Operations::interior(const Axis *axis, Term width) const {
  if (axis->wraps())
    return withAxes(constant(true), {axis});
  return add({Kind::Interior,
              Sort::Bool,
              {{axis->name, Points::Either}},
              {widen(width, Sort::Int)},
              {axis}});
}

Term Operations::shift(Term term, const Axis *axis, std::int64_t halves) const {
  if (!term->has(axis) || halves == 0)
    return term;
  if (halves % 2 != 0 && !axis->hasHalfPoints())
    fail(tag::axisKind, axis->described() + " has no half points",
         {"only periodic, nodes and cells axes can be shifted by half a step"});
  if (axis->twist && term->has(axis->partner))
    return add({Kind::LinkedShift,
                term->sort,
                merge(term->dims, axis->twist->dims),
                {term, axis->twist},
                {axis},
                halves});
  // Runs of shifts have one form, in the order of the axes, so that nested stencils share the calls
  // that they reach by different routes.
  if (term->kind == Kind::Shift) {
    const Axis *last = term->axes.front();
    Term inner = term->operands.front();
    if (last == axis)
      return shift(inner, axis, term->detail + halves);
    if (last->number > axis->number)
      return shift(shift(inner, axis, halves), last, term->detail);
  }
  Dims dims = term->dims;
  for (Dim &dim : dims)
    if (dim.axis == axis->name)
      dim.points = field::shifted(dim.points, halves);
  return add({Kind::Shift, term->sort, dims, {term}, {axis}, halves});
}

Term Operations::pick(Term term, const Axes &axes, ArrayRef<Term> indices) const {
  term = withAxes(term, axes);
  Node node{Kind::Pick, term->sort, mergeAll(without(term->dims, axes), indices), {term}, axes};
  for (Term index : indices)
    node.operands.push_back(asInt(index, "an index"));
  return add(node);
}

Term Operations::reduce(Reduction kind, Term term, const Axes &axes) const {
  auto combiner = field::Combiner::sum;
  if (kind == Reduction::Maxval || kind == Reduction::Minval) {
    combiner = kind == Reduction::Maxval ? field::Combiner::max : field::Combiner::min;
    if (term->sort == Sort::Complex)
      fail(tag::type, "complex values have no greatest or least",
           {"take 'real', 'imag' or 'abs' of the value first"});
  } else if (kind == Reduction::Sum) {
    term = widen(term, Sort::Int);
  } else {
    for (const Axis *axis : axes) {
      if (kind == Reduction::Integral && !axis->isUniform() && !axis->isGauss())
        fail(tag::axisKind, "cannot integrate over " + axis->described(), {"use 'sum'"});
      Profile weight = kind == Reduction::Mean ? Profile::mean_weight : Profile::weight;
      term = map(MapKind::mul, {term, profile(weight, axis)});
    }
  }
  if (axes.empty()) // an empty grid
    return kind == Reduction::Mean || kind == Reduction::Integral ? widen(term, Sort::Real) : term;
  term = withAxes(term, axes);
  return add(
      {Kind::Reduce, term->sort, without(term->dims, axes), {term}, axes, std::int64_t(combiner)});
}

static ast::Number extreme(Sort sort, bool greatest) {
  using Ints = std::numeric_limits<std::int64_t>;
  if (sort == Sort::Bool)
    return greatest;
  if (sort == Sort::Int)
    return greatest ? Ints::max() : Ints::min();
  return (greatest ? 1 : -1) * std::numeric_limits<double>::infinity();
}

Term Operations::reduceWhere(Reduction kind, Term term, const Axes &axes, Term kept) const {
  bool adds = kind != Reduction::Maxval && kind != Reduction::Minval;
  Term neutral = adds ? integer(0) : constant(extreme(term->sort, kind == Reduction::Minval));
  term = withAxes(select(kept, term, neutral), axes);
  Term result = reduce(kind, term, axes);
  if (kind != Reduction::Mean)
    return result;
  Dims reduced(llvm::make_filter_range(
      term->dims, [&](Dim dim) { return llvm::is_contained(axes, graph.axisOf(dim)); }));
  Term share = reduce(kind, broadcast(kept, reduced), axes);
  Term any = map(MapKind::gt, {share, integer(0)});
  return map(MapKind::div, {result, select(any, share, integer(1))});
}

Term Operations::cumsum(Term term, const Axis *axis) const {
  term = withAxes(widen(term, Sort::Int), {axis});
  return add({Kind::Cumsum, term->sort, term->dims, {term}, {axis}});
}

Term Operations::noise(Term seed, const Axes &axes) const {
  Term hash = asInt(seed, "the seed");
  for (const Axis *axis : axes)
    hash = map(MapKind::hash, {hash, profile(Profile::index, axis)});
  return map(MapKind::unit, hash);
}

Term Operations::given(Term formula, const State &target, const Rule &rule, unsigned side) const {
  const Axis *axis = rule.axis;
  std::optional<Points> points = formula->pointsAlong(axis);
  if (points && *points != Points::Either)
    fail(tag::boundary, "a rule may use a field only with " + axis->quoted() + " picked away",
         {"pick a point of it, as in 'w[" + axis->name.str() + ": 0]'"});
  if (rule.kinds.at(side) == RuleKind::neumann && target.sort == Sort::Int)
    fail(tag::type, "'neumann' gives real values, but " + target.quoted() + " is int");
  formula = conform(formula, target, "the rule");
  if (!points || rule.kinds.at(side) == RuleKind::value)
    return formula;

  // The walls of `cells` are the first and last of its n + 1 half points.
  bool cells = axis->kind == AxisKind::cells;
  Term index = side == 0 ? integer(0) : property(Property::size, axis);
  if (side == 1 && !cells)
    index = map(MapKind::sub, {index, integer(1)});
  formula = broadcast(formula, Dim{axis->name, cells ? Points::Half : Points::Whole});
  return add({Kind::AtWall,
              formula->sort,
              without(formula->dims, {axis}),
              {formula, index},
              {axis},
              side});
}

Term Operations::boundary(const State *state, ArrayRef<Term> givens) const {
  if (givens.empty())
    return load(state);
  Node node{.kind = Kind::Boundary, .sort = state->sort, .dims = state->dims, .state = state};
  node.operands.push_back(load(state));
  llvm::append_range(node.operands, givens);
  return add(node);
}

} // namespace fusion::frontend
