// The language's operations on terms, with their rules for types, axes and locations.
#pragma once

#include "Frontend/Terms/Graph.h"

namespace fusion::frontend {

enum class Reduction : std::uint8_t { Sum, Integral, Mean, Maxval, Minval };

/// What a `read` names.
struct Dataset {
  Term path, name;          ///< Text.
  std::optional<Sort> sort; ///< If the spec states it.
};

/// Makes terms for one place in the source, where it reports what does not fit. Operands are
/// numbers unless a comment says otherwise.
class Operations {
public:
  Operations(Graph &graph, Place place) : graph(graph), place(place) {}

  // Operations.cpp

  Term constant(const ast::Number &number) const;
  Term integer(std::int64_t value) const { return constant(value); }
  Term text(StringRef value) const;
  Term sameText(Term left, Term right) const;
  Term list(ArrayRef<Term> items, Sort least = Sort::Bool) const;
  Term listCount(Term list) const;
  Term listItem(Term list, Term index) const;
  Term load(const State *state) const;
  Term frozen(Term term, Value value) const;

  /// Widens to `least`, unless the term is that wide already.
  Term widen(Term term, Sort least) const;

  /// A pointwise operation on promoted operands. `spelling` names it in an error.
  Term map(MapKind kind, ArrayRef<Term> operands, StringRef spelling = {}) const;
  Term select(Term condition, Term then, Term otherwise) const;

  /// Checks that a value can be stored in `target`, and gives it the target's type.
  Term conform(Term term, const State &target, const std::string &what) const;

  void requireCondition(Term term) const;

  /// An int or a bool, as an int.
  Term asInt(Term term, const std::string &what) const;

  /// Requires a fixed int to be at least `least`: now, or else when the program starts.
  void requireAtLeast(Term term, std::int64_t least, const std::string &message) const;

  // AxisOperations.cpp

  Term property(field::Property kind, const Axis *axis) const;
  Term profile(field::Profile kind, const Axis *axis) const;
  Term interior(const Axis *axis, Term width) const;
  Term shift(Term term, const Axis *axis, std::int64_t halves) const;
  Term pick(Term term, const Axes &axes, ArrayRef<Term> indices) const;
  Term reduce(Reduction kind, Term term, const Axes &axes) const;
  Term reduceWhere(Reduction kind, Term term, const Axes &axes, Term kept) const;
  Term cumsum(Term term, const Axis *axis) const;
  Term noise(Term seed, const Axes &axes) const;

  /// The `g` or `q` of a rule at its low (0) or high (1) end, as `field.boundary` takes it.
  Term given(Term formula, const State &target, const Rule &rule, unsigned side) const;
  Term boundary(const State *state, ArrayRef<Term> givens) const;

  // ReadOperations.cpp

  /// `record` is a scalar int, or null.
  Term read(Dataset dataset, const Axes &axes, Term record) const;
  Term readAt(Dataset dataset, ArrayRef<StringRef> scales, ArrayRef<Term> positions) const;

  /// The difference of an equation's sides. Its reads keep their type, since a complex coefficient
  /// would rule out methods that a real one allows.
  Term residual(Term left, Term right) const;

  // TransformOperations.cpp

  Term fft(Term term, const Axes &modes) const;
  Term ifft(Term term, const Axes &modes) const;
  Term filter(Term term, Term multiplier, const Axes &modes) const;
  Term interp(Term term, const Axes &axes, ArrayRef<Term> positions, field::Interpolant kind,
              Term degree) const;

  /// `inside`, or `outside` where a position is beyond a wall.
  Term unlessOutside(Term inside, const Axes &axes, ArrayRef<Term> positions, Term outside) const;

private:
  using Kind = Node::Kind;

  Term add(Node node) const { return graph.add(std::move(node), place); }
  [[noreturn]] void fail(Tag tag, std::string message, Notes notes = {}) const {
    graph.reporter.fail(place, tag, std::move(message), std::move(notes));
  }

  Dims merge(ArrayRef<Dim> left, ArrayRef<Dim> right) const;
  Dims mergeAll(Dims dims, ArrayRef<Term> terms) const;
  Dims without(ArrayRef<Dim> dims, const Axes &axes) const;
  Term broadcast(Term term, ArrayRef<Dim> dims) const;
  /// Broadcasts along any of these axes that the term lacks.
  Term withAxes(Term term, const Axes &axes) const;
  SmallVector<Term> asPositions(ArrayRef<Term> terms) const;

  /// Adds a pointwise node, whose operands were promoted from these.
  Term addMap(Node node, ArrayRef<Term> operands) const;
  /// The term, with a field's type for each `read` that follows its target.
  Term readingAs(Sort sort, Term term, DenseMap<Term, Term> &done) const;

  Axes basesOf(const Axes &modes) const;
  void requirePeriodic(Term term, const Axes &axes) const;
  Dims replaced(Term term, const Axes &sources, const Axes &targets) const;
  void requireDegree(field::Interpolant kind, Term degree) const;

  Graph &graph;
  Place place;
};

} // namespace fusion::frontend
