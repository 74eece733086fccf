#include "core/split_costs.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace fusion {
namespace {

/// An array is large if it has at least this share of the bytes of its layout's largest.
constexpr double large_share = 0.125;

std::size_t position_in(const Layout &layout, const Dim &dim) {
  return dim.unsplit ? layout.axes.size()
                     : std::ranges::find(layout.axes, dim.axis) - layout.axes.begin();
}

/// Two dimensions are dealt to the same ranks if they agree in both.
struct Dealing {
  int parts = 1, stride = 0;
  int tiled_axis = -1; ///< In a mosaic, each axis is dealt in its own way.
  bool operator==(const Dealing &) const = default;
};

std::optional<Dealing> dealing(const Shape &shape, int dim, std::span<const Layout> layouts,
                               const Grids &grids) {
  if (shape.layout == replicated)
    return Dealing{};
  const auto &[parts, mosaic] = grids[shape.layout];
  const std::size_t position = position_in(layouts[shape.layout], shape.dims[dim]);
  if (position == layouts[shape.layout].axes.size())
    return Dealing{};
  if (const int axis = shape.dims[dim].axis; mosaic && mosaic->position_of(axis) >= 0)
    return Dealing{mosaic->parts(), 0, axis};
  if (parts.empty())
    return std::nullopt;
  if (parts[position] == 1)
    return Dealing{};
  const std::span later = std::span(parts).subspan(position + 1);
  return Dealing{parts[position], std::reduce(later.begin(), later.end(), 1, std::multiplies())};
}

} // namespace

Load::Load(std::span<const Axis> axes, const Layout &layout, int number, const Workload &workload)
    : margins(layout.axes.size()), tiles{margins}, dividing(layout.axes.size()) {
  std::vector<Shape> shapes;
  std::ranges::copy_if(workload.shapes, std::back_inserter(shapes),
                       [&](const Shape &shape) { return shape.layout == number; });
  if (shapes.empty()) {
    shapes.push_back({number, Element::real, {}});
    for (const int axis : layout.axes)
      shapes[0].dims.push_back({axis, Points::whole, 0, 0, false});
  }
  for (const int axis : layout.axes)
    sizes.push_back(axes[axis].size());

  std::vector<std::pair<double, Group>> arrays; // Those that can be split, with all their bytes.
  for (const Shape &shape : shapes) {
    Group group{{}, shape.bytes(axes)};
    for (const Dim &dim : shape.dims)
      if (const std::size_t position = position_in(layout, dim); position < sizes.size()) {
        group.positions.push_back(position);
        group.bytes /= static_cast<double>(sizes[position]);
        margins[position] = std::max(margins[position], dim.low_margin + dim.high_margin);
      }
    std::ranges::sort(group.positions);
    if (!group.positions.empty()) {
      arrays.emplace_back(shape.bytes(axes), group);
      largest = std::max(largest, shape.bytes(axes));
    }
  }
  for (const auto &[bytes, group] : arrays) {
    if (bytes < large_share * largest)
      continue;
    for (const std::size_t position : group.positions)
      dividing[position] = true;
    if (const auto like = std::ranges::find(groups, group.positions, &Group::positions);
        like != groups.end())
      like->bytes += group.bytes;
    else
      groups.push_back(group);
  }
}

void Load::tile(const Layout &layout, const Mosaic &mosaic) {
  tiles.clear();
  for (const Box &box : mosaic.boxes) {
    std::vector<Index> widths(sizes.size());
    for (std::size_t position = 0; position < sizes.size(); ++position)
      if (const int own = mosaic.position_of(layout.axes[position]); own >= 0)
        widths[position] = intersect(box[own], {0, sizes[position]}).size();
    tiles.insert(std::move(widths));
  }
}

double Load::total_bytes() const {
  double total = 0;
  for (const Group &group : groups) {
    double bytes = group.bytes;
    for (const std::size_t position : group.positions)
      bytes *= static_cast<double>(sizes[position]);
    total += bytes;
  }
  return total;
}

double Load::on_fullest(std::span<const int> parts, int left, bool with_margins) const {
  double most = 0;
  for (const std::vector<Index> &tile : tiles) {
    double total = 0;
    for (const Group &group : groups) {
      double dealt = group.bytes, undealt = 1;
      for (const std::size_t position : group.positions) {
        const Index count = parts[position], size = sizes[position];
        if (count == 0) {
          undealt *= static_cast<double>(size);
          continue;
        }
        const Index width = tile[position] > 0 ? tile[position] : (size + count - 1) / count;
        const bool is_cut = count > 1 || width < size;
        dealt *= static_cast<double>(width + (is_cut && with_margins ? margins[position] : 0));
      }
      total += dealt * std::max(1.0, undealt / left);
    }
    most = std::max(most, total);
  }
  return most;
}

double transposes(const Move &move, std::span<const Layout> layouts, const Grids &grids) {
  int split_throughout = 0;
  double partners = 1;
  for (int dim = 0; dim < std::ssize(move.from.dims); ++dim) {
    const auto from = dealing(move.from, dim, layouts, grids),
               to = dealing(move.to, dim, layouts, grids);
    const bool transformed = std::ranges::count(move.transformed, dim) > 0;
    const bool from_split = from && from->parts > 1, to_split = to && to->parts > 1;
    split_throughout += transformed && from_split && to_split;
    // Data that every rank holds already is only picked from.
    if (from_split && (transformed || (to && from != to)))
      partners *= from->parts;
  }
  // Each axis that is whole on neither side needs a stage of its own.
  const int count = move.returns ? 2 * split_throughout : split_throughout + (partners > 1);
  return count * (1 + std::log2(partners) / 64);
}

} // namespace fusion
