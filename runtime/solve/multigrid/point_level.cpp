#include "solve/multigrid/anisotropy.h"
#include "solve/multigrid/galerkin.h"
#include "solve/multigrid/level.h"
#include "solve/multigrid/weights.h"

#include <algorithm>

namespace fusion::solve::multigrid {
namespace {

/// Before a correction, and after it. A second costs little while the first is in the cache.
constexpr int smoothings = 2;

/// The colours of one smoothing, in groups. No colour reads another slice's points of its group.
using Group = std::array<std::uint8_t, 4>;
using Order = std::array<Group, 2>;

constexpr Order red_and_black = {{{0, 3, 5, 6}, {1, 2, 4, 7}}};
constexpr Order colour_by_colour = {{{0, 1, 2, 3}, {4, 5, 6, 7}}};

Order mirrored(Order order) {
  std::ranges::reverse(order);
  for (Group &group : order)
    std::ranges::reverse(group);
  return order;
}

/// For each colour, those that are smoothed before it.
std::array<Colours, colours> earlier_in(const Order &order) {
  std::array<Colours, colours> earlier;
  Colours done;
  for (const Group group : order)
    for (const int colour : group) {
      earlier[colour] = done;
      done.set(colour);
    }
  return earlier;
}

/// Picks the terms of a colour's equation that read some other colours.
auto reading(int colour, Colours others) {
  return [=](Offset o) { return o != centre && others[colour ^ colour_of(o)]; };
}

class PointLevel final : public Level<float> {
public:
  PointLevel(Arena &arena, Stencil<float> op, Basis<float> basis, LevelPointer<float> below);

  void solve_below(Ascent ascent) override { below->run(ascent); }

private:
  /// Whether a colour's equation reads any of some others.
  bool reads(int colour, Colours others) const {
    return std::ranges::any_of(op.offsets, reading(colour, others));
  }
  void relax_row(Group group, bool from_zero, Index i, Index j);
  void relax(Group group, bool from_zero, Index i);

  void add_smoothing(Stages &stages, const Order &order, bool from_zero);
  void add_restriction(const Order &order);
  void add_interpolation(Stages &stages, const Order &order);

  const Stencil<float> op;
  const Basis<float> basis;
  const LevelPointer<float> below;
  Rows<float> residual;
  std::array<Products, 2> terms;             ///< All but the diagonal, by parity.
  std::array<Products, colours> first_terms; ///< Those that read more than zeros at first.
};

PointLevel::PointLevel(Arena &arena, Stencil<float> given, Basis<float> functions,
                       LevelPointer<float> next)
    : Level(arena, given.mesh), op(std::move(given)), basis(std::move(functions)),
      below(std::move(next)), residual(Rows<float>::vector(arena, mesh, true)) {
  const Order &order = op.is_star() ? red_and_black : colour_by_colour;
  const std::array<Colours, colours> earlier = earlier_in(order);
  for (int colour = 0; colour < colours; ++colour)
    if (parity(colour, 1) < mesh.n[1])
      first_terms[colour] = op.products(parity(colour, 2), reading(colour, earlier[colour]));
  for (int half = 0; half < 2; ++half)
    terms[half] = op.products(half, [](Offset o) { return o != centre; });
  // Across a seam a point's neighbour has another colour than it seems to, so no term is known to
  // read zeros, and no residual to vanish.
  if (mesh.has_seam())
    before.push_back({[this](Index i) { x.clear(i); }, &x});
  for (int n = 0; n < smoothings; ++n)
    add_smoothing(before, order, n == 0 && !mesh.has_seam());
  add_restriction(order);
  for (const Ascent ascent : {Ascent::repeated, Ascent::mirrored}) {
    Stages &stages = after[static_cast<int>(ascent)];
    const Order upward = ascent == Ascent::mirrored ? mirrored(order) : order;
    add_interpolation(stages, upward);
    for (int n = 0; n < smoothings; ++n)
      add_smoothing(stages, upward, false);
  }
}

void PointLevel::relax_row(Group group, bool from_zero, Index i, Index j) {
  for (const int colour : group) {
    const int half = parity(colour, 2);
    if (colour != colour_of(i, j, half))
      continue;
    const Index at = half * mesh.half();
    evaluate(Sum<float, float>{x(i, j) + at, mesh.count(half), op.rows.around(i, j), x.around(i, j),
                               from_zero ? first_terms[colour] : terms[half], -1, b(i, j) + at,
                               op.diagonal(i, j, half)});
    mesh.wrap(x(i, j));
  }
}

/// The rows of the second parity follow those of the first at a distance of one, so that the slice
/// is gone through once. The first row waits for the last, which may be its neighbour.
void PointLevel::relax(Group group, bool from_zero, Index i) {
  const Index rows = mesh.n[1], leading = parity(group[0], 1);
  for (Index j = leading; j <= rows; j += 2) {
    if (j < rows)
      relax_row(group, from_zero, i, j);
    if (j > 1)
      relax_row(group, from_zero, i, j - 1);
  }
  if (leading == 1)
    relax_row(group, from_zero, i, 0);
}

void PointLevel::add_smoothing(Stages &stages, const Order &order, bool from_zero) {
  for (const Group group : order)
    stages.push_back({[this, group, from_zero](Index i) { relax(group, from_zero, i); },
                      &x,
                      {Stream{&op.rows}, {&b}, {&x}}});
}

/// A point's equation held when it was smoothed, and still does unless it reads a later colour.
void PointLevel::add_restriction(const Order &order) {
  const std::array<Colours, colours> earlier = earlier_in(order);
  Colours nonzero;
  for (int colour = 0; colour < colours; ++colour)
    nonzero[colour] = mesh.has_seam() || reads(colour, ~earlier[colour]);
  const std::array products = {op.products(0, any_offset), op.products(1, any_offset)};
  const auto find_residual = [this, nonzero, products](Index i) {
    for_each_half(mesh, [&](Index j, int half) {
      const Index at = half * mesh.half();
      if (!nonzero[colour_of(i, j, half)])
        return;
      op.apply(residual(i, j) + at, b(i, j) + at, -1, products[half], x, i, j, half);
      mesh.wrap(residual(i, j));
    });
  };
  before.push_back({find_residual, &residual, {Stream{&residual}}});
  const auto gather = [this, restriction = Restriction(basis, nonzero)](Index i) {
    restriction.run(below->b, residual, i);
  };
  before.push_back(
      {gather, nullptr, {Stream{&basis.rows, basis.axes[0]}, {&below->b, basis.axes[0]}}});
}

/// Smoothing replaces every value, so only those that are read before then need the correction.
void PointLevel::add_interpolation(Stages &stages, const Order &order) {
  const std::array<Colours, colours> earlier = earlier_in(order);
  Colours needed;
  for (int colour = 0; colour < colours; ++colour)
    needed[colour] = mesh.has_seam() || reads(colour, earlier[colour]);
  const auto interpolate = [this, interpolation = Interpolation(basis, needed)](Index i) {
    interpolation.run(x, below->x, i);
  };
  stages.push_back(
      {interpolate, &x, {Stream{&basis.rows, basis.axes[0]}, {&below->x, basis.axes[0]}, {&x}}});
}

} // namespace

LevelPointer<float> make_point_levels(const Stencil<double> &op, const Design &design) {
  if (design.budget.allows(op.mesh))
    return make_band_level<float>(op, design);
  const std::optional<Axes> axes = smooth_axes(op);
  if (!axes)
    return nullptr;
  Arena &arena = design.arena;
  Basis<float> basis = collapsed_basis(arena, op, *axes);
  LevelPointer<float> below =
      make_below<float>(arena, op.mesh, galerkin(design.spare, op, basis),
                        [&](const auto &coarse) { return make_point_levels(coarse, design); });
  if (!below)
    return nullptr;
  return std::make_unique<PointLevel>(arena, narrowed(arena, op, design.factor), std::move(basis),
                                      std::move(below));
}

} // namespace fusion::solve::multigrid
