// Semicoarsening multigrid, after Schaffer (1998). A slice is relaxed whole: exactly if it is one
// row, and else by a cycle of this same method on its two axes. No slice is split over ranks.
#include "solve/multigrid/flow.h"
#include "solve/multigrid/galerkin.h"
#include "solve/multigrid/level.h"
#include "solve/multigrid/line_solver.h"
#include "solve/multigrid/weights.h"

#include <algorithm>
#include <optional>

namespace fusion::solve::multigrid {
namespace {

constexpr Axes first_axis = {true, false, false};
/// The cycles that find a basis function on a plane.
constexpr int basis_cycles = 2;

/// The couplings within a slice, as an operator on two axes.
Stencil<double> plane_of(Arena &arena, const Stencil<double> &op, Index i) {
  const Mesh &mesh = op.mesh;
  std::vector<Offset> offsets;
  for (const Offset o : op.offsets)
    if (o[0] == 0)
      offsets.push_back({o[1], 0, o[2]});
  const Mesh flat({mesh.n[1], 1, mesh.n[2]}, {mesh.wraps[1], false, mesh.wraps[2]});
  Stencil<double> plane(arena, Pattern(flat, offsets, op.symmetric));
  plane.rows.build([&](Index j, Index, double *row) {
    for (const Offset o : plane.stored()) {
      double *const line = row + plane.line_of(o);
      std::copy_n(op.rows(i, j) + op.line_of({0, o[0], o[2]}), mesh.line() - 1, line);
      mesh.wrap(line);
    }
  });
  return plane;
}

class SliceLevel final : public Level<double> {
public:
  SliceLevel(Stencil<double> op, const Design &design);

  void solve_below(Ascent ascent) override {
    if (below)
      below->run(ascent);
  }

private:
  using Terms = std::array<Products, 2>; ///< By parity.

  Terms terms(const OffsetTest &counts) const {
    return {op.products(0, counts), op.products(1, counts)};
  }
  void prepare_slices(Arena &arena, bool singular);
  /// Brings a slice nearer to satisfying its equations, with or without the other slices' terms.
  void relax(Index i, bool alone);
  Stage relaxing(int parity, bool from_zero);
  void find_residual(Index i);

  /// Leaves in the odd slices of `x` the functions of the coarse slices on one side of them.
  void find_functions(int side, bool is_restriction);
  void find_basis(Arena &arena);
  void add_stages();

  const Stencil<double> op;
  const Terms all, within, across;
  std::optional<LineSolver> lines;
  std::vector<LevelPointer<double>> planes;
  std::optional<Basis<double>> basis;
  LevelPointer<double> below;
  Rows<double> residual;
};

SliceLevel::SliceLevel(Stencil<double> given, const Design &design)
    : Level(design.arena, given.mesh), op(std::move(given)), all(terms(any_offset)),
      within(terms([](Offset o) { return o[0] == 0; })),
      across(terms([](Offset o) { return o[0] != 0; })) {
  Arena &arena = design.arena;
  prepare_slices(arena, design.singular && mesh.n[0] == 1);
  if (mesh.n[0] == 1) {
    before = {relaxing(0, true)};
    return;
  }
  residual = Rows<double>::vector(arena, mesh, true);
  find_basis(arena);
  below = make_below<double>(arena, mesh, galerkin(arena, op, *basis),
                             [&](const auto &coarse) { return make_slice_levels(coarse, design); });
  add_stages();
}

void SliceLevel::prepare_slices(Arena &arena, bool singular) {
  if (mesh.n[1] == 1) {
    lines.emplace(arena, op, singular);
    return;
  }
  planes.resize(mesh.slab().size());
  for_each_slice(mesh, [&](Index i) {
    const Stencil<double> plane = plane_of(arena, op, i);
    planes[i - mesh.slab().begin] =
        make_slice_levels(plane, {arena, arena, Budget::slight(plane.mesh), singular});
  });
}

void SliceLevel::relax(Index i, bool alone) {
  const Index half = mesh.half();
  if (lines) {
    for (int parity = 0; parity < 2; ++parity)
      op.apply(x(i, 0) + parity * half, b(i, 0) + parity * half, -1,
               alone ? Products() : across[parity], x, i, 0, parity);
    lines->solve(i, x(i, 0));
    return mesh.wrap(x(i, 0));
  }
  Level<double> &plane = *planes[i - mesh.slab().begin];
  for_each_half(mesh, [&](Index j, int parity) {
    op.apply(plane.b(j, 0) + parity * half, b(i, j) + parity * half, -1,
             (alone ? within : all)[parity], x, i, j, parity);
  });
  plane.run(Ascent::mirrored);
  for_each_half(mesh, [&](Index j, int parity) {
    plane.add_to(x(i, j) + parity * half, 1, j, 0, parity);
    mesh.wrap(x(i, j));
  });
}

Stage SliceLevel::relaxing(int parity, bool from_zero) {
  const auto run = [this, parity, from_zero](Index i) {
    if (from_zero && (!lines || (i & 1) != parity))
      x.clear(i);
    if ((i & 1) == parity)
      relax(i, from_zero);
  };
  return {run, &x, {Stream{&op.rows}, {&b}, {&x}}};
}

void SliceLevel::find_residual(Index i) {
  for_each_half(mesh, [&](Index j, int parity) {
    const Index at = parity * mesh.half();
    op.apply(residual(i, j) + at, b(i, j) + at, -1, all[parity], x, i, j, parity);
  });
}

void SliceLevel::find_functions(int side, bool is_restriction) {
  const Link links[] = {Link(op, first_axis, {side, 0, 0}, {0, 0, 0}),
                        Link(op, first_axis, {side, 0, 1}, {0, 0, 1})};
  for_each_slice(mesh, [&](Index i) {
    if (i % 2 == 0)
      return;
    for_each_half(mesh, [&](Index j, int parity) {
      const Index at = parity * mesh.half(), count = mesh.count(parity);
      double *const room = scratch<double>(Use::set_up, mesh.line());
      const double *const *rows = op.rows.around(i, j);
      const double *coupling = is_restriction ? links[parity].outward(room, rows, count)
                                              : links[parity].inward(room, rows, count);
      scale(b(i, j) + at, coupling, -1, count);
      // The two sides then sum to one, where they should, however roughly each is found.
      std::transform(op.diagonal(i, j, parity), op.diagonal(i, j, parity) + count, x(i, j) + at,
                     [](double diagonal) { return diagonal != 0 ? 0.5 : 0; });
      mesh.wrap(x(i, j));
    });
    for (int cycle = 0; cycle < (lines ? 1 : basis_cycles); ++cycle)
      relax(i, true);
  });
  x.exchange();
}

void SliceLevel::find_basis(Arena &arena) {
  basis.emplace(arena, Coarsening(mesh, first_axis), op.symmetric || has_strong_flow(op));
  basis->rows.allocate();
  const auto for_each_row = [&](const auto &action) {
    for_each_slice(basis->coarse, [&](Index i) {
      for (Index j = 0; j < mesh.n[1]; ++j)
        action(i, j);
    });
  };
  for (int is_restriction = 0; is_restriction <= !basis->symmetric; ++is_restriction) {
    const Index start = is_restriction * basis->elements();
    for (const int side : {-1, 1}) {
      find_functions(side, is_restriction);
      for_each_row([&](Index i, Index j) {
        std::copy_n(x(2 * i - side, j), mesh.line(),
                    basis->rows(i, j) + start + basis->line_of({-side, 0, 0}));
      });
    }
    for_each_row([&](Index i, Index j) {
      double *const row = basis->rows(i, j) + start;
      for (int parity = 0; parity < 2; ++parity)
        std::fill_n(row + basis->line_of(centre) + parity * mesh.half(), mesh.count(parity), 1);
      basis->finish(row, i, j);
    });
  }
  basis->rows.exchange();
}

void SliceLevel::add_stages() {
  // The equations of the odd slices hold once they are relaxed, if that is exact.
  const bool is_exact = lines.has_value();
  const Colours even = 0x0F, every = 0xFF;
  const auto measure = [this, is_exact](Index i) {
    if (!is_exact || i % 2 == 0)
      find_residual(i);
  };
  const auto gather = [this, restriction = Restriction(*basis, is_exact ? even : every)](Index i) {
    restriction.run(below->b, residual, i);
  };
  before = {
      relaxing(0, true), relaxing(1, false), {measure, is_exact ? nullptr : &residual}, {gather}};

  const auto correcting = [&](Colours needed) -> Stage {
    return {[this, interpolation = Interpolation(*basis, needed)](Index i) {
              interpolation.run(x, below->x, i);
            },
            &x};
  };
  after[static_cast<int>(Ascent::repeated)] = {correcting(every), relaxing(0, false),
                                               relaxing(1, false)};
  after[static_cast<int>(Ascent::mirrored)] = {correcting(is_exact ? even : every),
                                               relaxing(1, false), relaxing(0, false)};
}

} // namespace

LevelPointer<double> make_slice_levels(const Stencil<double> &op, const Design &design) {
  if (design.budget.allows(op.mesh))
    return make_band_level<double>(op, design);
  return std::make_unique<SliceLevel>(op, design);
}

} // namespace fusion::solve::multigrid
