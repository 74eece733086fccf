#include "io/table.h"

#include <algorithm>
#include <cmath>

namespace fusion {
namespace {

/// Rounding may put the outermost mode just outside.
bool lacks_mode(const std::vector<double> &points, double position) {
  constexpr double slack = 1 + 1e-12;
  return position < points.front() * slack || position > points.back() * slack;
}

double interpolate_from(const Table &table, const double *positions, std::size_t dim,
                        Index offset) {
  if (dim == table.scales.size())
    return table.values[offset];
  const Table::Scale &scale = table.scales[dim];
  const double position = positions[scale.position];
  if (scale.has_modes && lacks_mode(scale.points, position))
    return 0;
  if (scale.points.size() == 1)
    return interpolate_from(table, positions, dim + 1, offset);
  const auto [low, high, share] = locate(scale.points, scale.period, position);
  return (1 - share) * interpolate_from(table, positions, dim + 1, offset + low * scale.stride) +
         share * interpolate_from(table, positions, dim + 1, offset + high * scale.stride);
}

} // namespace

Tap locate(const std::vector<double> &points, double period, double position) {
  const double front = points.front(), back = points.back();
  if (points.size() == 1)
    return {0, 0, 0};
  if (period > 0 && (position < front || position > back)) {
    position -= std::floor((position - front) / period) * period;
    if (position > back)
      return {std::ssize(points) - 1, 0, (position - back) / (front + period - back)};
  }
  const double x = std::clamp(position, front, back);
  const Index cell = std::upper_bound(points.begin() + 1, points.end() - 1, x) - points.begin() - 1;
  return {cell, cell + 1, (x - points[cell]) / (points[cell + 1] - points[cell])};
}

double interpolate(const Table *table, Items<double> positions) {
  return interpolate_from(*table, positions.begin(), 0, table->first);
}

Complex interpolate_complex(const Table *table, Items<double> positions) {
  return {interpolate_from(*table, positions.begin(), 0, table->first),
          interpolate_from(*table, positions.begin(), 0, table->first + 1)};
}

} // namespace fusion
