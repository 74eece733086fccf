// One system of a batch, ready to be solved.
#pragma once

#include "solve/multigrid/equations.h"
#include "solve/multigrid/inverses.h"

namespace fusion::solve::multigrid {

/// Keeps nothing of the equations. Calls are collective over the mesh's team, and throw `Failure`.
///
/// An equation of one term *fixes* its point. The operator leaves such a point out, as it does one
/// with no equation, so that a hole made of identity rows is a hole on the coarse levels too.
class Problem {
public:
  /// `singular` says that the system takes no notice of a constant. The whole batch has `systems`.
  /// Nothing that is kept comes from `spare`.
  Problem(Arena &arena, Arena &spare, const Equations &equations, bool singular, Index systems);

  /// Copies the points of a slice that have an equation, and clears the others.
  void load(Rows<double> &to, const Window &from, Index i) const;
  /// Sets only the points that have an equation.
  void store(const Window &to, const Rows<double> &from, Index i) const;

  bool has_fixed_points() const { return fixes_any; }
  /// Solves for the fixed points, and takes them into the others' right sides. It uses `x`, whose
  /// values at those points mean nothing until `restore_fixed`.
  void eliminate_fixed(Rows<double> &x, Rows<double> &b);
  void restore_fixed(Rows<double> &x) const;

  const Stencil<double> &op() const { return *stencil; }
  /// `out = start + sign * operator * x`, on half of a row.
  void apply(double *out, const double *start, int sign, const Rows<double> &x, Index i, Index j,
             int parity) const {
    op().apply(out, start, sign, products[parity], x, i, j, parity);
  }

  const Mesh mesh;
  const bool singular;
  Inverses inverses;

private:
  enum class Kind : std::uint8_t { absent, fixed, free };

  struct Fixed {
    Index j, k;
    double diagonal, value;
  };
  /// A free point's coupling to a fixed one.
  struct Tie {
    Index j, k;
    Offset offset;
    double weight;
  };
  struct Slice {
    std::vector<Fixed> fixed;
    std::vector<Tie> ties;
  };

  Slice &slice(Index i) { return slices[i - mesh.slab().begin]; }
  /// Calls `action(k)` for the points of a run that are of a kind, which should be a rare one.
  template <class Action>
  void for_each(Kind kind, const Kind *run, const Action &action) const;

  void classify(const Equations &equations, std::span<const Offset> offsets);
  void classify_row(Kind *row, const Equations &equations, std::span<const Offset> offsets, Index i,
                    Index j);
  /// A line of the operator, whose ties it notes.
  void read(double *line, const Equations &equations, Offset o, Index i, Index j);
  void assemble(const Equations &equations, Pattern pattern);
  /// Whether the coefficients that were not stored are what symmetry makes them.
  bool is_symmetric(const Equations &equations);

  Arena &arena;
  Rows<Kind> kinds; ///< In the order of the points.
  std::vector<Slice> slices;
  bool fixes_any = false;
  std::optional<Stencil<double>> stencil;
  std::array<Products, 2> products;
  double size = 0; ///< The sum of the magnitudes of the coefficients.
};

/// A power of two that brings a finite value near to 1.
double normaliser(double value);

} // namespace fusion::solve::multigrid
