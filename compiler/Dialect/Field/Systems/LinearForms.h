// The part of a formula that is linear in some unknowns, as a sum of terms.
#pragma once

#include "Dialect/Field/Systems/Weights.h"

#include <deque>

namespace fusion::field {

/// An unknown at an offset, or a link.
struct Source {
  size_t number;                  ///< The unknowns come first, and then the links.
  SmallVector<int64_t, 4> halves; ///< For an unknown, the half steps along each axis of its type.

  bool operator<(const Source &other) const {
    return std::tie(number, halves) < std::tie(other.number, other.halves);
  }
};

/// No weight is a literal zero.
using Form = std::map<Source, Weight>;

/// A form that is summed, picked from or filtered. It reads only unknowns and earlier links.
struct Link {
  LinkKind kind;
  Type element;
  Dims along; ///< The axes on which it acts.
  ArrayAttr modes;
  SmallVector<Value> inputs; ///< A pick's indices, or a filter's multiplier.
  Form form;
  int64_t steps = 0;           ///< As in `field.link`.
  Dims inner = {}, outer = {}; ///< The axes of the form with `along`, and those of the result.
};

/// Differentiates the region of a `field.solve`, op by op. Shifts are pushed down to the unknowns
/// and coefficients, and a sum or pick along axes that a source lacks goes into its coefficient.
class LinearForms {
public:
  LinearForms(SolveOp solve, ArrayRef<StateOp> unknowns, Weights &weights);

  /// The most terms of a form. Nested stencils can double them at each level.
  static constexpr size_t mostTerms = 2000;
  /// The most links, and terms of those, in all.
  static constexpr size_t mostLinkTerms = 100'000;

  /// If so, the forms are unfinished.
  bool isTooLarge() const { return longestForm > mostTerms || linkTerms > mostLinkTerms; }
  /// Empty for a value that does not depend on the unknowns.
  const Form &of(Value value) const;
  bool isLink(const Source &source) const { return source.number >= unknowns.size(); }
  const Link &linkOf(const Source &source) const { return links[source.number - unknowns.size()]; }

private:
  Form differentiate(Operation *op);
  Form differentiate(MapOp map);
  Form select(Value condition, const Form &ifTrue, const Form &ifFalse);
  Form shift(const Form &form, StringAttr axis, int64_t halves);
  Source shiftLink(const Source &source, StringAttr axis, int64_t halves);
  Form twist(const Form &form, LinkedShiftOp op);
  Source twist(const Source &source, LinkedShiftOp op);
  Form sum(ReduceOp reduce);
  Form pick(PickOp pick);

  void add(Form &form, const Source &source, Weight weight);
  void addLink(Form &form, Link link);
  Source intern(Link link);
  /// The axes along which a source varies, at the locations of its reader.
  Dims dimsOf(const Source &source) const;

  ArrayRef<StateOp> unknowns;
  Weights &weights;
  std::map<void *, Form> forms;
  std::deque<Link> links;
  /// A link of the spec, and the half steps by which it has been shifted along some axes. Shifts
  /// that end in one place give one link, or nested stencils would multiply them without bound.
  using Move = std::pair<size_t, std::map<const void *, int64_t>>;
  std::map<size_t, Move> moves;
  std::map<Move, Source> movedLinks;
  /// The same for a source, a linked axis and whole steps.
  std::map<std::tuple<Source, const void *, int64_t>, Source> twistedLinks;
  size_t longestForm = 0, linkTerms = 0;
};

} // namespace fusion::field
