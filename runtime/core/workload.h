// What a program has declared that bears on the choice of its splits.
#pragma once

#include "core/axis.h"
#include "fusion/spectral.h"

#include <span>
#include <vector>

namespace fusion {

/// Points that a layout deals out: an array, or one side of a transform.
struct Shape {
  int layout;
  Element element;
  std::vector<Dim> dims;

  static Shape of(const Array &array);
  /// Of all its points, on all ranks.
  double bytes(std::span<const Axis> axes) const;
};

/// A transform, a redistribution or a solve. Its two sides match dimension by dimension.
struct Move {
  Shape from, to;
  std::vector<int> transformed; ///< The dimensions that must be whole at some time.
  bool returns;                 ///< It transforms there and back.
  bool repeats;
};

struct Workload {
  void add(const Array &array) { shapes.push_back(Shape::of(array)); }
  void add(const TransformShape &shape, bool repeats);
  void add(const Array &target, const Array &source, bool repeats);

  std::vector<Shape> shapes;
  std::vector<Move> moves;
  /// What transforms and solves ask of a mosaic: it lies within each of these sets of axes, or has
  /// none of them. So an axis that is a set by itself is in no mosaic.
  std::vector<std::vector<int>> fences = {};
  /// Sets of shapes that must all have the mosaic, if any has it and one of its axes.
  std::vector<std::vector<Shape>> ties = {};
};

} // namespace fusion
