// Checked formulas: a graph in which every function is substituted and every promotion explicit.
#pragma once

#include "Dialect/Field/Field.h"
#include "Frontend/Syntax/Source.h"

#include "llvm/ADT/SmallBitVector.h"

namespace fusion::frontend {

using field::AxisKind;
using field::Dim;
using field::Dims;
using field::MapKind;
using field::Points;
using field::RuleKind;

/// The language's types. Those of numbers come first, narrowest first.
enum class Sort : std::uint8_t { Bool, Int, Real, Complex, Text, List };

std::string wordFor(Sort sort);
Type typeFor(MLIRContext *context, Sort sort);

struct Node;
using Term = const Node *;

struct Axis {
  bool wraps() const { return kind == AxisKind::periodic || kind == AxisKind::linked; }
  bool hasWalls() const { return kind == AxisKind::nodes || kind == AxisKind::cells; }
  bool isUniform() const { return wraps() || hasWalls(); }
  bool hasHalfPoints() const { return kind == AxisKind::periodic || hasWalls(); }
  bool isModes() const { return kind == AxisKind::modes || kind == AxisKind::half_modes; }
  bool isGauss() const { return !isUniform() && !isModes() && kind != AxisKind::range; }

  /// `'x'`
  std::string quoted() const { return quote(name.getValue()); }
  /// `nodes axis 'x'`
  std::string described() const;

  StringAttr name;
  AxisKind kind = AxisKind::periodic;
  Place place;
  unsigned number = 0;             ///< In the order of declaration.
  const Axis *partner = nullptr;   ///< What a mode axis transforms, or a linked axis twists along.
  Term twist = nullptr;            ///< Of a linked axis.
  Term a = nullptr, b = nullptr;   ///< Its ends, if it has them.
  std::optional<double> size = {}; ///< If no param decides it.
};

using Axes = SmallVector<const Axis *, 4>;

ArrayAttr namesOf(MLIRContext *context, ArrayRef<const Axis *> axes);

/// The boundary rules along one axis: the low end's, then the high end's.
struct Rule {
  const Axis *axis;
  std::array<RuleKind, 2> kinds;
};

/// A field, a param, or a part of the clock.
struct State {
  std::string quoted() const { return quote(name.getValue()); }

  StringAttr name;
  field::Role role = field::Role::field;
  Sort sort = Sort::Real;
  Place place;
  Dims dims = {};               ///< In the declared order.
  SmallVector<Rule> rules = {}; ///< In the order of `dims`.
  bool mayLackRules = false;    ///< An error may have lost some.
  unsigned number = 0;          ///< Its bit in `Node::reads`.
};

/// One operation. Most kinds stand for the `field` op of that name, and have its operands.
struct Node {
  enum class Kind : std::uint8_t {
    Constant, ///< `attribute`, a number or text
    SameText,
    List,
    ListCount,
    ListItem,
    Property, ///< `detail` is a `field::Property`
    Profile,  ///< `detail` is a `field::Profile`
    Interior, ///< the operand is the width
    Map,      ///< `detail` is a `MapKind`
    Broadcast,
    Load,
    Frozen,   ///< `value`, which was computed earlier from the operand
    Boundary, ///< a load, then the low and the high given of each rule
    AtWall,   ///< the first operand at the wall that the second indexes; `detail` is 0 or 1
    Shift,    ///< `detail` counts half steps
    LinkedShift,
    Pick,
    Reduce, ///< `detail` is a `field::Combiner`
    Cumsum,
    Read,   ///< the path, the dataset's name, and perhaps the record
    ReadAt, ///< the same, with a position before the record for each scale that `attribute` names
    Fft,    ///< `axes` are the mode axes, here and in the next two
    Ifft,
    Filter,
    Interp, ///< the input, the positions and the degree; `detail` is a `field::Interpolant`
  };

  bool isNumber() const { return sort <= Sort::Complex; }
  bool isMap(MapKind map) const { return kind == Kind::Map && detail == std::int64_t(map); }
  bool has(const Axis *axis) const { return pointsAlong(axis).has_value(); }
  std::optional<Points> pointsAlong(const Axis *axis) const {
    return field::pointsAlong(dims, axis->name);
  }
  bool isReading(const State &other) const {
    return other.number < reads.size() && reads[other.number];
  }
  /// Whether it depends on params alone.
  bool isFixed() const { return reads.none() && !usesFrozen; }

  // What it is.
  Kind kind;
  Sort sort;
  Dims dims = {};
  SmallVector<Term, 2> operands = {};
  Axes axes = {}; ///< Those that it acts along.
  std::int64_t detail = 0;
  Attribute attribute = {};
  const State *state = nullptr;
  Value value = {};
  /// A `read` of no stated type, or arithmetic on one. It is made anew for a field that is not
  /// real.
  bool followsTarget = false;
  SmallVector<Term, 0> unpromoted = {}; ///< The operands of such arithmetic.

  // What `Graph` works out.
  Place place = {};
  llvm::SmallBitVector reads = {}; ///< The fields and clocks that it reads when it is evaluated.
  bool usesFrozen = false;
  bool usesArrays = false;
  unsigned depth = 0;
  std::optional<double> literal = {}; ///< Its value, if it is plain arithmetic on literals.

  mutable StringAttr name = {}; ///< The first that a `let` gave it.
};

/// `(x, y+1/2)`
std::string describe(ArrayRef<Dim> dims);

} // namespace fusion::frontend
