// Real or complex vectors on a mesh, with the points of a row in their own order.
#pragma once

#include "solve/multigrid/equations.h"
#include "solve/multigrid/sweep.h"

namespace fusion::solve::multigrid {

/// A row holds its real parts, and then any imaginary ones. Calls that sum are collective.
class Space {
public:
  Space(const Mesh &mesh, int parts) : mesh(mesh), parts(parts), n(mesh.n[2]) {}

  /// Zeros, with so many ghost slices on each side.
  Rows<double> vector(Arena &arena, int depth = 0) const;
  /// One of the runs of `n` in each row of a table that was allocated.
  Window window(const Rows<double> &rows, Index run) const;

  template <class Action>
  void for_each_row(const Action &action) const {
    for_each_slice(mesh, [&](Index i) {
      for (Index j = 0; j < mesh.n[1]; ++j)
        action(i, j);
    });
  }

  /// Calls `action(result, left, right, sign)` with the parts in each real term of a product.
  template <class Action>
  void for_each_term(const Action &action) const {
    for (int left = 0; left < parts; ++left)
      for (int right = 0; right < parts; ++right)
        action(left ^ right, left, right, left & right ? -1. : 1.);
  }

  Number at(const double *row, Index k) const { return {row[k], parts > 1 ? row[n + k] : 0}; }
  void set(double *row, Index k, Number value) const {
    row[k] = value.real();
    if (parts > 1)
      row[n + k] = value.imag();
  }

  void clear(Rows<double> &vector) const;
  void scale(Rows<double> &to, const Rows<double> &from, double factor) const;
  void add(Rows<double> &to, const Rows<double> &from, Number factor) const;

  /// The first is conjugated.
  Number dot(const Rows<double> &a, const Rows<double> &b);
  double norm(const Rows<double> &vector);
  /// The sum of the magnitudes of the parts, which does not overflow as soon as a norm.
  double size(const Rows<double> &vector);
  void remove_mean(Rows<double> &vector);

  const Mesh mesh;
  const int parts;
  const Index n; ///< The points in a row.

private:
  /// `visit(parts, i, j)` adds a row's share to the two parts of a number.
  template <class Visit>
  Number total(const Visit &visit);

  Tally tally;
};

} // namespace fusion::solve::multigrid
