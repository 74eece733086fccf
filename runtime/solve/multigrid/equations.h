// One system of a batch, as its terms give it.
#pragma once

#include "solve/multigrid/mesh.h"
#include "solve/system.h"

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
  /// The real or the imaginary parts of complex numbers.
  Window part(int number) const {
    return {origin + number * sizeof(double), {strides[0], strides[1], strides[2]}};
  }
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
  /// Where a read lands, at most `reach` past an end. The sign of one that gives zero is zero.
  Image image(int axis, Index index) const {
    const Index past = index < 0 ? -1 - index : index - mesh.n[axis];
    return past < 0 ? Image{index, 1} : images[axis][index >= 0][past];
  }

  Mesh mesh;
  std::array<bool, 3> has_low_wall{};
  Fold folds[3][2] = {};
  Offset reach = {}; ///< The furthest that a term reads.
  std::vector<Image> images[3][2] = {};
};

struct Equations {
  struct Term {
    Offset offset;
    double sign;
    Window coefficient;
    bool is_complex = false;
  };

  bool is_complex() const;
  /// Whether they are real, and reach only the nearest neighbours. `offsets` and `read` need that.
  bool is_compact() const;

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
