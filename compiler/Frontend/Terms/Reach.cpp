// The points at which a term is wanted are passed down to its operands, as distances from the ends
// of each axis. No size enters, so a proof holds for any values of the params.
#include "Frontend/Terms/Reach.h"

#include <set>

namespace fusion::frontend {
namespace {

using Kind = Node::Kind;

/// Further inside than any shift can undo. It is even, so that it keeps a span's location.
constexpr std::int64_t farInside = -(std::int64_t(1) << 60);

/// A run of points along an axis that has ends.
struct Span {
  /// The half steps by which it passes the low and the high end; negative if it stops short.
  std::array<std::int64_t, 2> past = {0, 0};
  /// The shifts that took it past each end.
  std::array<Term, 2> cause = {};

  /// Drops the points that are more than `limit` past one end.
  void clip(unsigned side, std::int64_t limit) {
    if (past.at(side) > limit)
      past.at(side) = limit - ((past.at(side) - limit) & 1);
  }

  /// Takes in every point up to one end.
  void extend(unsigned side) { past.at(side) = std::max(past.at(side), -(past.at(side) & 1)); }

  /// Drops all but the points near one end.
  void keepNear(unsigned side) { past.at(1 - side) = farInside + (past.at(side) & 1); }
};

using Window = llvm::SmallDenseMap<const Axis *, Span, 4>;

Span allPoints(const Axis *axis, Points points) {
  bool onWalls = (axis->kind == AxisKind::cells) == (points == Points::Half);
  return onWalls ? Span() : Span{{-1, -1}};
}

class Prover {
public:
  Prover(Graph &graph, Place place) : graph(graph), place(place) {}

  Window everywhere(ArrayRef<Dim> dims) const {
    Window window;
    for (Dim dim : dims)
      window[graph.axisOf(dim)] = allPoints(graph.axisOf(dim), dim.points);
    return window;
  }

  void visit(Term term, const Window &outer) {
    if (!term->usesArrays)
      return;
    Window window;
    std::vector<std::int64_t> key;
    for (Dim dim : term->dims) {
      const Axis *axis = graph.axisOf(dim);
      if (!axis->wraps())
        llvm::append_range(key, (window[axis] = outer.lookup(axis)).past);
    }
    if (!proved.emplace(term, std::move(key)).second)
      return;
    graph.reporter.spend(place);
    if (term->kind == Kind::Boundary)
      return visitBoundary(term, window);
    check(term, window);
    for (auto [index, operand] : llvm::enumerate(term->operands))
      visit(operand,
            index == 0 || term->kind == Kind::Filter ? moved(term, operand, window) : window);
  }

private:
  /// Where `term` reads its array operand, in order to have values on `window`.
  Window moved(Term term, Term operand, Window window) const {
    switch (term->kind) {
    case Kind::Shift: {
      Span &span = window[term->axes.front()];
      span.past[0] -= term->detail;
      span.past[1] += term->detail;
      span.cause.at(term->detail > 0) = term;
      break;
    }
    case Kind::LinkedShift:
      window[term->axes.front()->partner].extend(0);
      window[term->axes.front()->partner].extend(1);
      break;
    case Kind::Cumsum:
      window[term->axes.front()].extend(0);
      break;
    case Kind::AtWall:
      (window[term->axes.front()] = Span()).keepNear(term->detail);
      break;
    case Kind::Pick:
    case Kind::Reduce:
    case Kind::Ifft:
    case Kind::Filter:
    case Kind::Interp:
      for (const Axis *axis : term->axes)
        window[axis] = allPoints(axis, operand->pointsAlong(axis).value_or(Points::Whole));
      break;
    default:
      break;
    }
    return window;
  }

  /// Each rule extends what the earlier ones made, so they are undone from the last.
  void visitBoundary(Term term, Window window) {
    for (std::size_t index = term->state->rules.size(); index-- > 0;) {
      const Rule &rule = term->state->rules[index];
      for (unsigned side : {0U, 1U}) {
        std::int64_t lastStored = rule.kinds.at(side) == RuleKind::dirichlet ? -1 : 0;
        if (window[rule.axis].past.at(side) <= lastStored)
          continue;
        Window ghosts = window;
        ghosts[rule.axis].keepNear(side);
        visit(term->operands[1 + 2 * index + side], ghosts);
        window[rule.axis].clip(side, lastStored);
      }
    }
    visit(term->operands.front(), window);
  }

  /// What the term is, if it has no values past the ends of `axis`; else an empty string.
  static std::string limitedAlong(Term term, const Axis *axis) {
    switch (term->kind) {
    case Kind::Load:
      return "field " + term->state->quoted();
    case Kind::Profile:
    case Kind::Interior:
      return axis->isUniform() || axis->kind == AxisKind::range ? "" : "a coordinate or index";
    case Kind::Map:
      return term->isMap(MapKind::unit) ? "'noise'" : "";
    case Kind::Pick:
      return llvm::is_contained(term->axes, axis) ? "the result of a pick" : "";
    case Kind::Cumsum:
      return "the result of 'cumsum'";
    case Kind::Read:
    case Kind::ReadAt:
      return "a dataset";
    case Kind::Fft:
    case Kind::Ifft:
    case Kind::Filter:
      return "the result of a transform";
    case Kind::Interp:
      return "the result of 'interp'";
    default:
      return "";
    }
  }

  void check(Term term, const Window &window) const {
    for (Dim dim : term->dims) {
      const Axis *axis = graph.axisOf(dim);
      Span span = window.lookup(axis);
      unsigned side = span.past[1] > span.past[0];
      if (span.past.at(side) <= 0)
        continue;
      if (std::string what = limitedAlong(term, axis); !what.empty())
        refuse(term, what, axis, span, side);
    }
  }

  [[noreturn]] void refuse(Term term, const std::string &what, const Axis *axis, const Span &span,
                           unsigned side) const {
    if (term->state && term->state->mayLackRules)
      throw Refusal();
    std::string name = axis->name.str();
    Notes notes;
    if (Term cause = span.cause.at(side))
      notes.emplace_back(cause->place, "with this shift, the read goes " +
                                           counted((span.past.at(side) + 1) / 2, "point") +
                                           " past the " + (side == 0 ? "low" : "high") + " end");
    if (term->state)
      notes.emplace_back(term->state->place,
                         "give it a rule, such as 'boundary " + term->state->name.str() + "[" +
                             name + "] = " + (axis->hasWalls() ? "dirichlet" : "value") + "(0)'");
    else
      notes.emplace_back(term->place, "store this in a field that has a boundary rule");
    notes.emplace_back("or keep the statement inside with 'where interior(" + name +
                       ", width: N)', where N is a literal");
    graph.reporter.fail(place, tag::pastEnd,
                        what + " is read past an end of " + quote(name) + ", where it has no value",
                        notes);
  }

  Graph &graph;
  Place place;
  std::set<std::pair<Term, std::vector<std::int64_t>>> proved;
};

/// Narrows the window by each `interior` of literal width among the `and` terms of a condition.
void applyGuards(Term where, const State &target, Window &window) {
  llvm::SetVector<Term> terms;
  terms.insert(where);
  for (std::size_t next = 0; next < terms.size(); ++next) {
    Term term = terms[next];
    if (term->isMap(MapKind::logical_and))
      terms.insert_range(term->operands);
    if (term->kind != Kind::Interior || term->operands.front()->kind != Kind::Constant)
      continue;
    const Axis *axis = term->axes.front();
    std::int64_t width = cast<IntegerAttr>(term->operands.front()->attribute).getInt();
    Span all = allPoints(axis, field::pointsAlong(target.dims, axis->name).value_or(Points::Whole));
    for (unsigned side : {0U, 1U})
      window[axis].clip(side, all.past.at(side) - 2 * std::min(width, -farInside / 2));
  }
}

} // namespace

void proveInside(Graph &graph, Place place, Term term, ArrayRef<Dim> dims) {
  Prover prover(graph, place);
  prover.visit(term, prover.everywhere(dims));
}

void proveInsideRegion(Graph &graph, Place place, Term term, const State &target, Term where) {
  Prover prover(graph, place);
  Window window = prover.everywhere(target.dims);
  for (const Rule &rule : target.rules)
    for (unsigned side : {0U, 1U})
      if (rule.kinds.at(side) == RuleKind::dirichlet)
        window[rule.axis].clip(side, -1);
  if (where) {
    applyGuards(where, target, window);
    prover.visit(where, window);
  }
  prover.visit(term, window);
}

} // namespace fusion::frontend
