#include "core/split_wishes.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace fusion {
namespace {

/// The position of a name that the user typed. If it is unknown, it follows `complaint`.
std::size_t look_up(std::string_view typed, const std::vector<std::string> &names,
                    const std::string &complaint) {
  const std::string name = normalised(trim(typed));
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw usage_error(fmt::format("{} '{}'{}", complaint, name, suggest(name, names)));
  return found - names.begin();
}

std::shared_ptr<const Mosaic> make_mosaic(const MosaicRules &rules, std::vector<int> tiled,
                                          int parts, std::string_view typed) {
  std::ranges::sort(tiled);
  if (const std::optional<std::string> objection = rules.objection(tiled, parts))
    throw usage_error(fmt::format("--split: cannot split '{}' as one: {}", typed, *objection));
  return rules.make(std::move(tiled), parts);
}

Grid parse_grid(std::string_view text, const Layout &layout, std::span<const Axis> axes,
                const MosaicRules &rules, int ranks) {
  std::vector<std::string> names;
  names.reserve(layout.axes.size());
  for (const int axis : layout.axes)
    names.push_back(axes[axis].name);
  Grid grid{std::vector<int>(names.size(), 0)};
  double product = 1;
  for (const std::string &item : split(text, ',')) {
    const std::vector<std::string> words = split(item, ':');
    int count = 0;
    if (words.size() == 2 && !words[0].empty() &&
        words[1].find_first_not_of("0123456789") == std::string::npos)
      std::from_chars(words[1].data(), words[1].data() + words[1].size(), count);
    if (count < 1)
      throw usage_error(fmt::format("--split: expected AXIS:N with N >= 1, found '{}'", item));
    const std::vector<std::string> joined = split(words[0], '+');
    std::vector<int> tiled;
    for (const std::string &name : joined) {
      const std::size_t position =
          look_up(name, names, fmt::format("--split: '{}' splits no axis named", layout.name));
      if (grid.parts[position] != 0)
        throw usage_error(fmt::format("--split: axis '{}' is named twice", name));
      grid.parts[position] = joined.size() > 1 ? 1 : count;
      tiled.push_back(layout.axes[position]);
    }
    if (tiled.size() > 1 && count > 1) {
      if (grid.mosaic)
        throw usage_error("--split: only one set of axes can be split as one");
      grid.mosaic = make_mosaic(rules, std::move(tiled), count, words[0]);
    }
    product *= count;
  }
  if (product != ranks)
    throw usage_error(fmt::format("--split: {}={} needs {} rank{}, but this run has {}",
                                  layout.name, text, product, product == 1 ? "" : "s", ranks));
  std::ranges::replace(grid.parts, 0, 1);
  return grid;
}

void share_mosaic(std::span<const Layout> layouts, Grids &grids, int ranks) {
  const auto first = std::ranges::find_if(grids, [](const Grid &grid) { return !!grid.mosaic; });
  if (first == grids.end())
    return;
  const std::shared_ptr<const Mosaic> mosaic = first->mosaic;
  for (std::size_t number = 0; number < grids.size(); ++number) {
    Grid &grid = grids[number];
    const bool shares = takes_mosaic(layouts[number], mosaic->axes);
    if (grid.mosaic ? grid.mosaic->axes != mosaic->axes || grid.mosaic->parts() != mosaic->parts()
                    : shares && !grid.parts.empty())
      throw usage_error(fmt::format("--split: '{}' splits some axes as one, so '{}' must split the "
                                    "same ones into as many parts",
                                    layouts[first - grids.begin()].name, layouts[number].name));
    if (shares && strands_ranks(layouts[number], mosaic->axes, mosaic->parts(), ranks))
      throw usage_error(fmt::format("--split: '{}' has only the axes that are split as one, so "
                                    "they need a part for every rank",
                                    layouts[number].name));
    if (shares)
      grid.mosaic = mosaic;
  }
}

} // namespace

Grids fixed_grids(std::span<const Axis> axes, std::span<const Layout> layouts,
                  const MosaicRules &rules, const std::vector<std::string> &splits, int ranks) {
  std::vector<std::string> names;
  for (const Layout &layout : layouts)
    names.push_back(layout.name);
  Grids grids(layouts.size());
  for (const std::string_view text : splits) {
    const std::size_t equals = text.find('=');
    const bool named = equals != std::string_view::npos;
    if (!named && layouts.size() != 1)
      throw usage_error(fmt::format("--split: expected NAME=AXIS:N,..., found '{}'", text));
    const std::size_t number =
        named ? look_up(text.substr(0, equals), names, "--split: unknown decomposition") : 0;
    grids[number] =
        parse_grid(text.substr(named ? equals + 1 : 0), layouts[number], axes, rules, ranks);
  }
  share_mosaic(layouts, grids, ranks);
  return grids;
}

std::vector<int> preferred_axes(std::span<const Axis> axes, std::string_view text) {
  std::vector<std::string> names;
  for (const Axis &axis : axes)
    names.push_back(axis.name);
  std::vector<int> preferred;
  for (const std::string &name : split(text, ','))
    preferred.push_back(static_cast<int>(look_up(name, names, "--prefer: unknown axis")));
  return preferred;
}

} // namespace fusion
