// Fourier transforms, filters and interpolation.
#include "Frontend/Terms/Operations.h"

namespace fusion::frontend {

static bool isHalfModes(const Axis *axis) { return axis->kind == AxisKind::half_modes; }

Axes Operations::basesOf(const Axes &modes) const {
  Axes bases;
  for (const Axis *axis : modes) {
    if (!axis->isModes())
      fail(tag::axisKind, axis->described() + " is not a mode axis",
           {"a transform names axes declared with 'modes' or 'half_modes'"});
    if (llvm::is_contained(bases, axis->partner))
      fail(tag::transform, "two mode axes belong to " + axis->partner->quoted());
    bases.push_back(axis->partner);
  }
  if (modes.empty())
    fail(tag::arguments, "a transform needs at least one axis");
  if (llvm::count_if(modes, isHalfModes) > 1)
    fail(tag::transform, "only one axis of a transform may be 'half_modes'");
  return bases;
}

void Operations::requirePeriodic(Term term, const Axes &axes) const {
  for (const Axis *axis : axes)
    if (axis->twist && term->has(axis->partner))
      fail(tag::transform, "the value is not periodic along " + axis->described(),
           {"it also has " + axis->partner->quoted() + ", along which that axis twists"});
}

Dims Operations::replaced(Term term, const Axes &sources, const Axes &targets) const {
  Dims dims = without(term->dims, sources);
  for (const Axis *axis : targets) {
    if (term->has(axis))
      fail(tag::transform, "the value already has axis " + axis->quoted());
    dims.push_back({axis->name, Points::Whole});
  }
  return dims;
}

Term Operations::fft(Term term, const Axes &modes) const {
  Axes bases = basesOf(modes);
  term = withAxes(widen(term, Sort::Real), bases);
  requirePeriodic(term, bases);
  for (const Axis *axis : bases)
    if (term->pointsAlong(axis) == Points::Half)
      fail(tag::location, "'fft' takes whole points along " + axis->quoted(),
           {"move the value with 'mid(e, " + axis->name.str() + ")'"});
  if (term->sort == Sort::Complex && llvm::any_of(modes, isHalfModes))
    fail(tag::type, "a transform to 'half_modes' takes a real value, not a complex one");
  return add({Kind::Fft, Sort::Complex, replaced(term, bases, modes), {term}, modes});
}

Term Operations::ifft(Term term, const Axes &modes) const {
  Axes bases = basesOf(modes);
  term = withAxes(widen(term, Sort::Complex), modes);
  Sort sort = llvm::any_of(modes, isHalfModes) ? Sort::Real : Sort::Complex;
  return add({Kind::Ifft, sort, replaced(term, modes, bases), {term}, modes});
}

Term Operations::filter(Term term, Term multiplier, const Axes &modes) const {
  Axes bases = basesOf(modes);
  term = withAxes(widen(term, Sort::Real), bases);
  multiplier = withAxes(widen(multiplier, Sort::Real), modes);
  requirePeriodic(term, bases);
  Dims dims = merge(term->dims, without(multiplier->dims, modes));
  return add({Kind::Filter, term->sort, dims, {term, multiplier}, modes});
}

void Operations::requireDegree(field::Interpolant kind, Term degree) const {
  bool spline = kind == field::Interpolant::spline;
  std::string message = "the degree of " + quote(stringifyInterpolant(kind)) + " must be " +
                        (spline ? "1, 3 or 5" : "1, 3, 5 or 7");
  Term allowed = constant(false);
  for (int odd = 1; odd <= (spline ? 5 : 7); odd += 2) {
    if (degree->literal == odd)
      return;
    allowed = map(MapKind::logical_or, {allowed, map(MapKind::eq, {degree, integer(odd)})});
  }
  if (degree->literal)
    fail(tag::badValue, message);
  graph.requirements.push_back({allowed, graph.reporter.visible(place), message});
}

Term Operations::interp(Term term, const Axes &axes, ArrayRef<Term> positions,
                        field::Interpolant kind, Term degree) const {
  term = withAxes(widen(term, Sort::Real), axes);
  requireDegree(kind, degree);
  requirePeriodic(term, axes);
  for (const Axis *axis : axes) {
    if (!axis->isUniform())
      fail(tag::axisKind, "cannot interpolate along " + axis->described(),
           {"'interp' takes periodic, nodes and cells axes"});
    if (axis->wraps())
      continue;
    Term size = axis->size ? constant(*axis->size) : property(field::Property::size, axis);
    // Half points number one more than cells, and one fewer than nodes.
    int extra = axis->kind == AxisKind::cells ? 1 : -1;
    requireAtLeast(map(MapKind::sub, {size, degree}),
                   term->pointsAlong(axis) == Points::Half ? 1 - extra : 1,
                   axis->quoted() + " has too few points for an interpolant of this degree");
  }
  Node node{Kind::Interp, term->sort, mergeAll(without(term->dims, axes), positions), {term}, axes};
  node.detail = std::int64_t(kind);
  node.operands.append(asPositions(positions));
  node.operands.push_back(widen(degree, Sort::Int));
  return add(node);
}

Term Operations::unlessOutside(Term inside, const Axes &axes, ArrayRef<Term> positions,
                               Term outside) const {
  Term beyond = constant(false);
  for (auto [axis, position] : llvm::zip(axes, positions)) {
    if (!axis->hasWalls())
      continue;
    beyond = map(MapKind::logical_or, {beyond, map(MapKind::lt, {position, axis->a})});
    beyond = map(MapKind::logical_or, {beyond, map(MapKind::gt, {position, axis->b})});
  }
  return select(beyond, outside, inside);
}

} // namespace fusion::frontend
