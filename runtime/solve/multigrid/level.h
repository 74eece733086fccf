// One level of a hierarchy, with those below it: an approximate inverse of an operator.
#pragma once

#include "solve/multigrid/stencil.h"
#include "solve/multigrid/sweep.h"

namespace fusion::solve::multigrid {

/// How smoothing after a correction goes: as it did before, which converges faster, or backwards,
/// which keeps a cycle symmetric.
enum class Ascent : std::uint8_t { repeated, mirrored };

/// A V-cycle from zero, in three parts, so that a caller may join its own stages to the first and
/// the last. Its calls are collective, but for those on one row.
class Cycle {
public:
  explicit Cycle(Mesh mesh) : mesh(std::move(mesh)) {}
  Cycle(const Cycle &) = delete;
  Cycle &operator=(const Cycle &) = delete;
  virtual ~Cycle() = default;

  /// Sets half a row of the right side.
  virtual void put(Index i, Index j, int parity, const double *values, double factor) = 0;
  /// Adds half a row of the result, times a factor.
  virtual void add_to(double *values, double factor, Index i, Index j, int parity) const = 0;

  std::span<const Stage> descent() const { return before; }
  virtual void solve_below(Ascent ascent) = 0;
  std::span<const Stage> ascent(Ascent kind) const { return after[static_cast<int>(kind)]; }

  void run(Ascent kind) {
    sweep(mesh, {descent()});
    solve_below(kind);
    sweep(mesh, {ascent(kind)});
  }

  const Mesh mesh;

protected:
  Stages before, after[2];
};

/// A cycle takes `b`, and leaves `x` with its ghosts.
template <class Real>
class Level : public Cycle {
public:
  Level(Arena &arena, const Mesh &mesh)
      : Cycle(mesh), x(Rows<Real>::vector(arena, mesh, true)),
        b(Rows<Real>::vector(arena, mesh, false)) {}

  void put(Index i, Index j, int parity, const double *values, double factor) final {
    scale(b(i, j) + parity * mesh.half(), values, factor, mesh.count(parity));
  }
  void add_to(double *values, double factor, Index i, Index j, int parity) const final {
    add(values, x(i, j) + parity * mesh.half(), factor, mesh.count(parity));
  }

  Rows<Real> x, b;
};

template <class Real>
using LevelPointer = std::unique_ptr<Level<Real>>;
/// Makes a level, and those below it, for an operator that lasts no longer than the call.
template <class Real>
using LevelMaker = std::function<LevelPointer<Real>(const Stencil<double> &)>;

/// How large a band factorisation may end a hierarchy.
struct Budget {
  /// One that costs little beside the other levels.
  static Budget slight(const Mesh &finest);
  /// One for coefficients with more islands, or a flow with more eddies, than small meshes can
  /// show. The systems of a batch share a part of it.
  static Budget ample(const Mesh &finest, Index systems);

  bool allows(const Mesh &mesh) const;

  double entries, operations;
};

/// What the levels of a hierarchy have in common.
struct Design {
  Arena &arena;
  Arena &spare; ///< For what is not needed once the levels are made.
  Budget budget;
  bool singular;     ///< The operator takes no notice of a constant.
  double factor = 1; ///< The levels invert the operator times this. Slices take only 1.
};

// These are collective.

/// Gauss-Seidel by colours, in single precision. Null if the anisotropy of some level defeats it.
LevelPointer<float> make_point_levels(const Stencil<double> &op, const Design &design);

/// Zebra relaxation of whole slices, with only the first axis coarsened. It is several times as
/// slow, but takes any anisotropy along the axes, and strong flows.
LevelPointer<double> make_slice_levels(const Stencil<double> &op, const Design &design);

template <class Real>
LevelPointer<Real> make_band_level(const Stencil<double> &op, const Design &design);

/// Moves a problem to so many ranks, and each point forward by `turn`. Null if `make` gives null.
template <class Real>
LevelPointer<Real> make_moved_level(Arena &arena, const Stencil<double> &op, int ranks, Offset turn,
                                    const LevelMaker<Real> &make);

/// The level below `fine`, whose operator is `op`. It is moved first if need be.
template <class Real>
LevelPointer<Real> make_below(Arena &arena, const Mesh &fine, const Stencil<double> &op,
                              const LevelMaker<Real> &make);

} // namespace fusion::solve::multigrid
