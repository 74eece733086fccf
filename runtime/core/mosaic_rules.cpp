#include "core/mosaic_rules.h"

#include "core/split_costs.h"

#include <algorithm>
#include <fmt/format.h>

namespace fusion {
namespace {

bool has(std::span<const int> axes, int axis) { return std::ranges::count(axes, axis) > 0; }

} // namespace

bool takes_mosaic(const Layout &layout, std::span<const int> tiled) {
  return std::ranges::all_of(tiled, [&](int axis) { return has(layout.axes, axis); });
}

bool strands_ranks(const Layout &layout, std::span<const int> tiled, int parts, int ranks) {
  return parts < ranks && layout.axes.size() == tiled.size();
}

MosaicRules::MosaicRules(std::span<const Axis> axes, std::span<const Layout> layouts,
                         const Workload &workload)
    : axes(axes), layouts(layouts), workload(workload), has_margins(axes.size()) {
  for (const Shape &shape : workload.shapes)
    for (const Dim &dim : shape.dims)
      if (dim.low_margin + dim.high_margin > 0)
        has_margins[dim.axis] = true;
}

std::optional<std::string> MosaicRules::lasting_objection(std::span<const int> tiled) const {
  if (Mosaic::cells_of(axes, tiled) > Mosaic::most_cells)
    return fmt::format("together they have more than {} points", Mosaic::most_cells);
  if (std::ranges::count_if(tiled, [&](int axis) { return has_margins[axis]; }) > 1)
    return "stencils reach along more than one of them";
  for (const std::vector<int> &fence : workload.fences) {
    const auto is_inside = [&](int axis) { return has(fence, axis); };
    if (const auto inside = std::ranges::find_if(tiled, is_inside);
        inside != tiled.end() && (fence.size() == 1 || !std::ranges::all_of(tiled, is_inside)))
      return fmt::format("a transform or a solve needs '{}' apart", axes[*inside].name);
  }
  return std::nullopt;
}

std::optional<std::string> MosaicRules::objection(std::span<const int> tiled, int parts) const {
  if (std::optional<std::string> lasting = lasting_objection(tiled))
    return lasting;
  if (const Index cells = Mosaic::cells_of(axes, tiled); cells < parts)
    return fmt::format("they make at most {} parts", cells);
  const auto is_tiled = [&](const Shape &shape) {
    return shape.layout != replicated && takes_mosaic(layouts[shape.layout], tiled);
  };
  const auto has_any = [&](const Shape &shape) {
    return std::ranges::any_of(shape.dims, [&](const Dim &dim) { return has(tiled, dim.axis); });
  };
  for (const std::vector<Shape> &tie : workload.ties)
    if (std::ranges::any_of(tie, has_any) && std::ranges::any_of(tie, is_tiled) &&
        !std::ranges::all_of(tie, is_tiled))
      return "a transform or a solve also uses a decomposition that lacks one of them";
  return std::nullopt;
}

std::set<std::vector<int>> MosaicRules::candidates() const {
  std::set<std::vector<int>> found;
  for (int number = 0; number < std::ssize(layouts); ++number) {
    const Layout &layout = layouts[number];
    const Load load(axes, layout, number, workload);
    std::vector<int> usable;
    for (std::size_t position = 0; position < layout.axes.size(); ++position)
      if (load.divides(position) && axes[layout.axes[position]].dealt() > 1)
        usable.push_back(layout.axes[position]);
    std::ranges::sort(usable, {}, [&](int axis) { return std::pair(axes[axis].dealt(), axis); });
    // Each axis in turn goes first, in case those before it would shut it out.
    for (const int first : usable) {
      std::vector<int> tiled = {first};
      for (const int axis : usable)
        if (tiled.push_back(axis); axis == first || lasting_objection(tiled))
          tiled.pop_back();
      std::ranges::sort(tiled);
      if (tiled.size() > 1 && !objection(tiled, 2))
        found.insert(std::move(tiled));
    }
  }
  return found;
}

std::shared_ptr<const Mosaic> MosaicRules::make(std::vector<int> tiled, int parts) const {
  const auto found = std::ranges::find_if(tiled, [&](int axis) { return has_margins[axis]; });
  const int stencil = found == tiled.end() ? Mosaic::no_stencil : *found;
  return std::make_shared<Mosaic>(axes, std::move(tiled), parts, stencil);
}

} // namespace fusion
