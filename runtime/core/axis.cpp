#include "core/axis.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numbers>
#include <numeric>

namespace fusion {
namespace {

/// Indices stay exact as reals, and far from overflow.
constexpr Index most_points = Index{1} << 50;
/// The time to find a rule grows with the square of its size.
constexpr Index most_gauss_points = 4096;

bool is_gauss(AxisKind kind) {
  return kind == AxisKind::gauss_legendre || kind == AxisKind::gauss_laguerre ||
         kind == AxisKind::gauss_hermite;
}

bool is_modes(AxisKind kind) { return kind == AxisKind::modes || kind == AxisKind::half_modes; }

} // namespace

Axis::Axis(Text name, AxisKind kind, double a, double b, Index n, Site site)
    : name(name), kind(kind), n(n), a(a), b(b) {
  const bool nodes = kind == AxisKind::nodes;
  if (n < 1 + nodes)
    throw Error(fmt::format("axis '{}' has size {}, but needs at least {}", name, n,
                            nodes ? "2 points" : "1 point"),
                site);
  if (const Index most = is_gauss(kind) ? most_gauss_points : most_points; n > most)
    throw Error(fmt::format("axis '{}' has size {}, but may have at most {} points", name, n, most),
                site);
  const bool has_ends = is_uniform() || kind == AxisKind::gauss_legendre;
  if (has_ends && !(a < b && std::isfinite(length())))
    throw Error(fmt::format("axis '{}' runs from {} to {}, but needs finite ends in rising order",
                            name, show(a), show(b)),
                site);
  if (is_gauss(kind))
    rule = gauss_rule(kind, n);
  if (kind == AxisKind::gauss_legendre) {
    for (double &node : rule.nodes)
      node = (a + b) / 2 + node * length() / 2;
    for (double &weight : rule.weights)
      weight = weight * length() / 2;
  }
}

Axis::Axis(Text name, AxisKind kind, const Axis &base, std::optional<Index> most, Site site)
    : name(name), kind(kind), a(base.a), b(base.b) {
  const Index highest = (base.n - 1) / 2;
  if (most && (*most < 0 || *most > highest))
    throw Error(fmt::format("axis '{}' has max {}, but the {} points of '{}' allow only 0 to {}",
                            name, *most, base.n, base.name, highest),
                site);
  const bool half = kind == AxisKind::half_modes;
  lowest_mode = half ? 0 : -most.value_or(base.n / 2);
  n = most.value_or(half ? base.n / 2 : highest) - lowest_mode + 1;
}

Index Axis::count(Points points) const {
  if (points == Points::whole || !has_walls())
    return n;
  return kind == AxisKind::cells ? n + 1 : n - 1;
}

double Axis::spacing() const {
  if (is_uniform())
    return length() / static_cast<double>(dealt());
  return is_modes(kind) ? 2 * std::numbers::pi / length() : 1;
}

double Axis::coordinate(Points points, Index index) const {
  if (is_modes(kind))
    return 2 * std::numbers::pi * static_cast<double>(mode(index)) / length();
  if (is_gauss(kind))
    return rule.nodes[std::clamp<Index>(index, 0, n - 1)];
  if (!is_uniform())
    return static_cast<double>(index);
  if (on_walls(points) && index == count(points) - 1)
    return b;
  const bool between = wraps() ? points == Points::half : !on_walls(points);
  return a + (static_cast<double>(wrap(index)) + (between ? 0.5 : 0)) * spacing();
}

double Axis::weight(Points points, Index index) const {
  index = wrap(index);
  const Index last = count(points) - 1;
  if (index < 0 || index > last)
    return 0;
  if (is_gauss(kind))
    return rule.weights[index];
  if (!is_uniform())
    return 1;
  return on_walls(points) && (index == 0 || index == last) ? spacing() / 2 : spacing();
}

double Axis::total_weight() const {
  if (is_gauss(kind))
    return std::accumulate(rule.weights.begin(), rule.weights.end(), 0.0);
  return is_uniform() ? length() : static_cast<double>(n);
}

Interval Axis::share(int parts, int part) const {
  const Index least = dealt() / parts, larger = dealt() % parts;
  const auto start = [&](Index number) {
    const Index slot = number * least + std::min(number, larger);
    return slot == dealt() ? slots() : slot;
  };
  return {start(part), start(part + 1)};
}

int Axis::owner(int parts, Index slot) const {
  slot = std::min(slot, dealt() - 1);
  const Index least = dealt() / parts, larger = dealt() % parts;
  return static_cast<int>(slot < larger * (least + 1) ? slot / (least + 1)
                                                      : (slot - larger) / least);
}

} // namespace fusion
