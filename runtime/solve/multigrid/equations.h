// One system of a batch, as its terms give it.
#pragma once

#include "solve/multigrid/mesh.h"

#include <optional>

namespace fusion::solve::multigrid {

/// The reals or bools of an array that belong to one system, addressed by a mesh's indices.
struct Window {
  std::byte *origin;
  Index strides[3]; ///< In bytes, and zero to broadcast.

  template <class T>
  T &at(Index i, Index j, Index k) const {
    return *reinterpret_cast<T *>(origin + i * strides[0] + j * strides[1] + k * strides[2]);
  }
  bool is_contiguous() const { return strides[2] == sizeof(double); }
};

/// What becomes of a step past an end: another step, and a factor that may be zero.
struct Fold {
  int step;
  double sign;
};

/// What the systems of a batch have in common. The mesh has the unknown's own indices, so it
/// includes a Dirichlet wall at the low end of an axis, but stops short of one at the high end.
struct Frame {
  /// A step from an index along an axis.
  Fold fold(int axis, Index index, int step) const {
    const bool leaves = step != 0 && index == (step < 0 ? 0 : mesh.n[axis] - 1);
    return leaves ? folds[axis][step > 0] : Fold{step, 1};
  }

  Mesh mesh;
  std::array<bool, 3> has_low_wall{};
  Fold folds[3][2] = {};
};

struct Equations {
  struct Term {
    Offset offset;
    double sign;
    Window coefficient;
  };

  /// All that the rows may reach once the ends have folded them, as a `Pattern` lists them.
  std::vector<Offset> offsets() const;
  /// A row's coefficients towards an offset, in the order of its points. Those of points with no
  /// equation may be anything.
  void read(double *line, Offset o, Index i, Index j) const;

  const Frame &frame;
  std::string_view name; ///< Of the unknown.
  std::vector<Term> terms;
  std::optional<Window> mask;
};

} // namespace fusion::solve::multigrid
