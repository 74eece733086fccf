#include "solve/multigrid/anisotropy.h"
#include "solve/multigrid/galerkin.h"
#include "solve/multigrid/level.h"
#include "solve/multigrid/weights.h"

#include <algorithm>
#include <bit>

namespace fusion::solve::multigrid {
namespace {

/// Before a correction, and after it. A second costs little while the first is in the cache.
constexpr int smoothings = 2;

/// The colours of one smoothing, in groups. No colour reads another slice's points of its group.
using Order = std::vector<std::vector<int>>;

Order order_for(const Pattern &op) {
  Order order = {{0, 1, 2, 3}, {4, 5, 6, 7}};
  if (op.is_star())
    order = {{0, 3, 5, 6}, {1, 2, 4, 7}};
  for (std::vector<int> &group : order)
    std::erase_if(group, [&](int colour) { return parity(colour, 1) >= op.mesh.n[1]; });
  return order;
}

Order mirrored(Order order) {
  std::ranges::reverse(order);
  for (std::vector<int> &group : order)
    std::ranges::reverse(group);
  return order;
}

/// For each colour, those that are smoothed before it.
std::array<Colours, colours> earlier_in(const Order &order) {
  std::array<Colours, colours> earlier;
  Colours done;
  for (const std::vector<int> &group : order)
    for (const int colour : group) {
      earlier[colour] = done;
      done.set(colour);
    }
  return earlier;
}

class PointLevel final : public Level<float> {
public:
  PointLevel(Arena &arena, Stencil<float> op, Basis<float> basis, LevelPointer<float> below);

  void solve_below(Ascent ascent) override { below->run(ascent); }

private:
  /// The terms of a colour's equation that read some other colours.
  Products reading(int colour, Colours others) const;

  void add_smoothing(Stages &stages, const Order &order, bool from_zero);
  void add_restriction(const Order &order);
  void add_interpolation(Stages &stages, const Order &order);

  const Stencil<float> op;
  const Basis<float> basis;
  const LevelPointer<float> below;
  Rows<float> residual;
};

PointLevel::PointLevel(Arena &arena, Stencil<float> given, Basis<float> functions,
                       LevelPointer<float> next)
    : Level(arena, given.mesh), op(std::move(given)), basis(std::move(functions)),
      below(std::move(next)), residual(Rows<float>::vector(arena, mesh, true)) {
  const Order order = order_for(op);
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

Products PointLevel::reading(int colour, Colours others) const {
  return op.products(parity(colour, 2),
                     [&](Offset o) { return o != centre && others[colour ^ colour_of(o)]; });
}

void PointLevel::add_smoothing(Stages &stages, const Order &order, bool from_zero) {
  const std::array<Colours, colours> earlier = earlier_in(order);
  for (const std::vector<int> &group : order) {
    std::vector<std::pair<int, Products>> steps;
    for (const int colour : group)
      steps.emplace_back(colour, reading(colour, from_zero ? earlier[colour] : ~Colours()));
    const auto relax = [this, steps = std::move(steps)](Index i) {
      for (const auto &[colour, products] : steps) {
        const int half = parity(colour, 2);
        const Index at = half * mesh.half();
        for (Index j = parity(colour, 1); j < mesh.n[1] && parity(colour, 0) == (i & 1); j += 2) {
          evaluate(Sum<float, float>{x(i, j) + at, mesh.count(half), op.rows.around(i, j),
                                     x.around(i, j), products, -1, b(i, j) + at,
                                     op.diagonal(i, j, half)});
          mesh.wrap(x(i, j));
        }
      }
    };
    stages.push_back({relax, &x, {{&op.rows}, {&b}, {&x}}});
  }
}

/// A point's equation held when it was smoothed, and still does unless it reads a later colour.
void PointLevel::add_restriction(const Order &order) {
  const std::array<Colours, colours> earlier = earlier_in(order);
  Colours nonzero;
  for (int colour = 0; colour < colours; ++colour)
    nonzero[colour] = mesh.has_seam() || !reading(colour, ~earlier[colour]).empty();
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
  before.push_back({find_residual, &residual, {{&residual}}});
  const auto gather = [this, restriction = Restriction(basis, nonzero)](Index i) {
    restriction.run(below->b, residual, i);
  };
  before.push_back({gather, nullptr, {{&basis.rows, basis.axes[0]}, {&below->b, basis.axes[0]}}});
}

/// Smoothing replaces every value, so only those that are read before then need the correction.
void PointLevel::add_interpolation(Stages &stages, const Order &order) {
  const std::array<Colours, colours> earlier = earlier_in(order);
  Colours needed;
  for (int colour = 0; colour < colours; ++colour)
    needed[colour] = mesh.has_seam() || !reading(colour, earlier[colour]).empty();
  const auto interpolate = [this, interpolation = Interpolation(basis, needed)](Index i) {
    interpolation.run(x, below->x, i);
  };
  stages.push_back(
      {interpolate, &x, {{&basis.rows, basis.axes[0]}, {&below->x, basis.axes[0]}, {&x}}});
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
      make_below<float>(arena, op.mesh, galerkin(arena, op, basis),
                        [&](const auto &coarse) { return make_point_levels(coarse, design); });
  if (!below)
    return nullptr;
  return std::make_unique<PointLevel>(arena, narrowed(arena, op, design.factor), std::move(basis),
                                      std::move(below));
}

} // namespace fusion::solve::multigrid
