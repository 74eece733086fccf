// A level that only moves its problem: to fewer ranks, or round a periodic axis.
//
// Coarsening an axis with a seam leaves a short step between the last point and the first. If the
// coarse axis has a seam too, that step would stay while all others doubled. A turn of one point
// puts it where the next coarsening joins it to its neighbour.
#include "solve/multigrid/level.h"

#include <algorithm>
#include <numeric>

namespace fusion::solve::multigrid {
namespace {

/// Gathering leaves one in so many ranks, so that few levels need it.
constexpr int gathering = 4;

Route route_between(const Mesh &from, const Mesh &to, Index turn) {
  const auto slices_of = [&](int rank) {
    std::vector<Index> slices(to.slab(rank).size());
    std::iota(slices.begin(), slices.end(), to.slab(rank).begin);
    return slices;
  };
  return {from, slices_of, turn};
}

/// Copies the lines of every row, moving each point forward along the last two axes.
template <class Real>
void turn_slices(const Mesh &mesh, Rows<Real> &to, const Rows<Real> &from, Index lines,
                 Offset turn) {
  const Index n = mesh.n[2], half = mesh.half();
  for_each_slice(mesh, [&](Index i) {
    Real *const in_order = scratch<Real>(Use::line, n + 2) + 1;
    for (Index j = 0; j < mesh.n[1]; ++j)
      for (Index start = 0; start < lines * mesh.line(); start += mesh.line()) {
        const Real *source = from(i, modulo(j - turn[1], mesh.n[1])) + start;
        Real *const target = to(i, j) + start;
        merge(in_order, source, source + half, n);
        in_order[-1] = in_order[n - 1];
        in_order[n] = in_order[0];
        split(target, target + half, in_order - turn[2], n);
        mesh.wrap(target);
      }
  });
}

template <class Real>
class MovedLevel final : public Level<Real> {
public:
  MovedLevel(Arena &arena, const Mesh &mesh, Offset turn, LevelPointer<Real> next)
      : Level<Real>(arena, mesh), turn(turn), below(std::move(next)),
        there(route_between(mesh, below->mesh, turn[0])),
        back(route_between(below->mesh, mesh, -turn[0])) {}

  /// `x` holds the right side on its way out, and `b` the result on its way back.
  void solve_below(Ascent ascent) override {
    turn_slices(this->mesh, this->x, this->b, 1, turn);
    below->b.take(this->x, there);
    below->run(ascent);
    this->b.take(below->x, back);
    turn_slices(this->mesh, this->x, this->b, 1, -turn);
    this->x.exchange();
  }

private:
  const Offset turn;
  const LevelPointer<Real> below;
  const Route there, back;
};

Stencil<double> moved(Arena &arena, const Stencil<double> &op, const Mesh &to, Offset turn) {
  Rows<double> turned(arena, op.mesh, op.elements(), 0);
  turned.allocate();
  turn_slices(op.mesh, turned, op.rows, std::ssize(op.stored()), turn);
  Stencil<double> result(arena, Pattern(to, op.offsets, op.symmetric));
  result.rows.allocate();
  result.rows.take(turned, route_between(op.mesh, to, turn[0]));
  result.rows.exchange();
  return result;
}

} // namespace

template <class Real>
LevelPointer<Real> make_moved_level(Arena &arena, const Stencil<double> &op, int ranks, Offset turn,
                                    const LevelMaker<Real> &make) {
  Mesh mesh = op.mesh;
  mesh.spread(ranks);
  LevelPointer<Real> below = make(moved(arena, op, mesh, turn));
  if (!below)
    return nullptr;
  return std::make_unique<MovedLevel<Real>>(arena, op.mesh, turn, std::move(below));
}

template <class Real>
LevelPointer<Real> make_below(Arena &arena, const Mesh &fine, const Stencil<double> &op,
                              const LevelMaker<Real> &make) {
  const Mesh &mesh = op.mesh;
  Offset turn;
  for (int axis = 0; axis < 3; ++axis)
    turn[axis] = mesh.n[axis] < fine.n[axis] && fine.has_seam(axis) && mesh.has_seam(axis);
  if (!mesh.is_well_spread())
    return make_moved_level(arena, op, mesh.useful_ranks(std::max(1, mesh.holders() / gathering)),
                            turn, make);
  return turn == centre ? make(op) : make_moved_level(arena, op, mesh.holders(), turn, make);
}

template LevelPointer<float> make_moved_level(Arena &, const Stencil<double> &, int, Offset,
                                              const LevelMaker<float> &);
template LevelPointer<double> make_moved_level(Arena &, const Stencil<double> &, int, Offset,
                                               const LevelMaker<double> &);
template LevelPointer<float> make_below(Arena &, const Mesh &, const Stencil<double> &,
                                        const LevelMaker<float> &);
template LevelPointer<double> make_below(Arena &, const Mesh &, const Stencil<double> &,
                                         const LevelMaker<double> &);

} // namespace fusion::solve::multigrid
