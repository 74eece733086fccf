// What the passes need to know about a module's axes.
#pragma once

#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

/// On a `field.axis`: the number of the `field.decompose` that lays out every array with it.
constexpr StringLiteral layoutAttrName = "dist.layout";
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
    bool splits;
  };
  DenseMap<StringAttr, Entry> entries;
};

/// The rule along an axis, or null.
field::RuleAttr ruleAlong(ArrayAttr rules, StringAttr axis);

} // namespace fusion::dist
