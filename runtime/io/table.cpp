#include "io/table.h"

#include <algorithm>

namespace fusion {
namespace {

double interpolate_from(const Table &table, const double *positions, std::size_t dim,
                        Index offset) {
  if (dim == table.scales.size())
    return table.values[offset];
  const Table::Scale &scale = table.scales[dim];
  const std::vector<double> &points = scale.points;
  if (points.size() == 1)
    return interpolate_from(table, positions, dim + 1, offset);
  const double x = std::clamp(positions[scale.position], points.front(), points.back());
  const Index cell = std::upper_bound(points.begin() + 1, points.end() - 1, x) - points.begin() - 1;
  const double share = (x - points[cell]) / (points[cell + 1] - points[cell]);
  offset += cell * scale.stride;
  return (1 - share) * interpolate_from(table, positions, dim + 1, offset) +
         share * interpolate_from(table, positions, dim + 1, offset + scale.stride);
}

} // namespace

double interpolate(const Table *table, Items<double> positions) {
  return interpolate_from(*table, positions.begin(), 0, table->first);
}

} // namespace fusion
