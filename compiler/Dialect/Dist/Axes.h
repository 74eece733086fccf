// What the passes need to know about a module's axes.
#pragma once

#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

/// The number of a `field.decompose`. On a buffer, or an op that works on buffers, it is their
/// layout; without it they have the one that is on their axes' `field.axis`.
constexpr StringLiteral layoutAttrName = "dist.layout";
/// On a `field.axis`, where there is a choice: the layouts that arrays with it may take. On a stage
/// of a transform: those that suit it.
constexpr StringLiteral choicesAttrName = "dist.choices";
/// On a transform of the `field` dialect: the layouts that suit its result; the other attribute has
/// those that suit its input.
constexpr StringLiteral resultChoicesAttrName = "dist.result_choices";
/// The layout of arrays that every rank holds whole.
constexpr int64_t replicated = -1;

/// An `ExtentAttr` to compute with.
struct Extent {
  int64_t low = 0, high = 0;
  int64_t reachLow = -unbounded, reachHigh = -unbounded;

  /// Grows to hold the other as well.
  void include(const Extent &other);
  bool isOwn() const { return low == 0 && high == 0; }
  bool passesAnEnd() const { return reachLow > 0 || reachHigh > 0; }
};

using Extents = SmallVector<Extent, 4>;

Extents unpack(ArrayAttr extents);
ArrayAttr pack(MLIRContext *context, ArrayRef<Extent> extents);

class Axes {
public:
  explicit Axes(ModuleOp module);

  /// Its place in the order of declaration, which the runtime knows it by.
  int64_t number(StringAttr axis) const { return entries.at(axis).number; }
  field::AxisOp op(StringAttr axis) const { return entries.at(axis).op; }
  bool wraps(StringAttr axis) const { return op(axis).wraps(); }

  /// The layout of an array with these axes that `user` works on.
  int64_t layout(ArrayRef<Dim> dims, Operation *user) const;
  /// Whether some launch can split this axis of the arrays that `user` works on.
  bool maySplit(StringAttr axis, Operation *user) const;

  /// The axes that a layout may split.
  ArrayAttr axesOf(int64_t layout) const { return layouts[layout]; }
  /// The layouts that arrays with this axis may take; empty if there is no choice.
  ArrayRef<int64_t> choices(StringAttr axis) const { return entries.at(axis).choices; }
  /// Whether a layout is for arrays in another space: it splits an axis where this array has that
  /// axis's modes, or the other way round, so that each rank would hold them all.
  bool isForeign(ArrayAttr layout, ArrayRef<Dim> dims) const;
  /// Whether an axis is one of a filter's own mode axes, which are whole in every layout.
  static bool isHidden(StringAttr axis) { return axis.getValue().contains('.'); }
  /// The periodic axis that a mode axis transforms; any other axis is its own.
  StringAttr base(StringAttr axis) const;

  /// The position, in half steps, of the point in slot 0.
  int64_t phase(Dim dim) const;
  /// Whether the first and last points lie on the ends of the axis.
  bool onEnds(Dim dim) const;
  /// Which of the first and last points lie on Dirichlet walls, under these rules.
  std::pair<bool, bool> dirichletWalls(Dim dim, ArrayAttr rules) const;

  /// The extent of exactly the points that a rank owns.
  Extent own(Dim dim) const;
  Extents own(ArrayRef<Dim> dims) const;

  /// Whether a stage with this extent must keep to the points that the axis has.
  bool clips(Dim dim, const Extent &extent) const {
    return !wraps(dim.axis) && !extent.passesAnEnd();
  }

private:
  struct Entry {
    field::AxisOp op;
    int64_t number, layout;
    ArrayRef<int64_t> choices;
  };
  DenseMap<StringAttr, Entry> entries;
  SmallVector<ArrayAttr> layouts;
};

/// The layout that was chosen for an op, or for the stage that holds it; null if there was no
/// choice.
IntegerAttr chosenLayout(Operation *op);
/// Gives a new op the layout that was chosen for another.
void copyLayout(Operation *from, Operation *to);

/// The rule along an axis, or null.
field::RuleAttr ruleAlong(ArrayAttr rules, StringAttr axis);

} // namespace fusion::dist
