#include "core/splits.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <limits>
#include <numeric>

namespace fusion {
namespace {

constexpr double tolerance = 1.1;

/// Searches the ways to factor a rank count over some axes, the first axis's largest factor first.
class GridSearch {
public:
  GridSearch(std::vector<const Axis *> axes, std::vector<Index> margins, int ranks)
      : axes(std::move(axes)), margins(std::move(margins)), parts(this->axes.size()), ranks(ranks) {
    for (int factor = ranks; factor > 0; --factor)
      if (ranks % factor == 0)
        factors.push_back(factor);
  }

  std::vector<int> best() {
    visit(0, ranks, 1, [&](double cost) {
      bound = cost;
      return false;
    });
    bound *= tolerance;
    visit(0, ranks, 1, [](double) { return true; });
    return parts;
  }

private:
  /// Calls `found` for each grid that costs no more than `bound`, until it returns true.
  template <class Found>
  bool visit(std::size_t position, int left, double cost, const Found &found) {
    if (cost > bound)
      return false;
    if (position == axes.size())
      return left == 1 && found(cost);
    return std::ranges::any_of(factors, [&](int factor) {
      if (left % factor != 0)
        return false;
      parts[position] = factor;
      const Index width =
          (axes[position]->size() + factor - 1) / factor + (factor > 1 ? margins[position] : 0);
      return visit(position + 1, left / factor, cost * static_cast<double>(width), found);
    });
  }

  std::vector<const Axis *> axes;
  std::vector<Index> margins;
  std::vector<int> factors, parts;
  int ranks;
  double bound = std::numeric_limits<double>::infinity();
};

/// The position of a name that the user typed. If it is unknown, it follows `complaint`.
std::size_t look_up(std::string_view typed, const std::vector<std::string> &names,
                    const std::string &complaint) {
  const std::string name = normalised(trim(typed));
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw usage_error(fmt::format("{} '{}'{}", complaint, name, suggest(name, names)));
  return found - names.begin();
}

std::vector<int> parse_grid(std::string_view text, const Layout &layout, std::span<const Axis> axes,
                            int ranks) {
  std::vector<std::string> names;
  names.reserve(layout.axes.size());
  for (const int axis : layout.axes)
    names.push_back(axes[axis].name);
  std::vector<int> parts(names.size(), 0);
  double product = 1;
  for (const std::string &item : split(text, ',')) {
    const std::vector<std::string> words = split(item, ':');
    int count = 0;
    if (words.size() == 2 && words[1].find_first_not_of("0123456789") == std::string::npos)
      std::from_chars(words[1].data(), words[1].data() + words[1].size(), count);
    if (count < 1)
      throw usage_error(fmt::format("--split: expected AXIS:N with N >= 1, found '{}'", item));
    int &entry = parts[look_up(words[0], names,
                               fmt::format("--split: '{}' splits no axis named", layout.name))];
    if (entry != 0)
      throw usage_error(fmt::format("--split: axis '{}' is named twice", words[0]));
    entry = count;
    product *= count;
  }
  if (product != ranks)
    throw usage_error(fmt::format("--split: {}={} needs {} rank{}, but this run has {}",
                                  layout.name, text, product, product == 1 ? "" : "s", ranks));
  std::ranges::replace(parts, 0, 1);
  return parts;
}

/// The grids that the user fixed; the others are empty.
std::vector<std::vector<int>> fixed_grids(std::span<const Axis> axes,
                                          std::span<const Layout> layouts,
                                          const std::vector<std::string> &splits, int ranks) {
  std::vector<std::string> names;
  for (const Layout &layout : layouts)
    names.push_back(layout.name);
  std::vector<std::vector<int>> grids(layouts.size());
  for (const std::string_view text : splits) {
    const std::size_t equals = text.find('=');
    const bool named = equals != std::string_view::npos;
    if (!named && layouts.size() != 1)
      throw usage_error(fmt::format("--split: expected NAME=AXIS:N,..., found '{}'", text));
    const std::size_t number =
        named ? look_up(text.substr(0, equals), names, "--split: unknown decomposition") : 0;
    grids[number] = parse_grid(text.substr(named ? equals + 1 : 0), layouts[number], axes, ranks);
  }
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

std::vector<int> choose_grid(std::span<const Axis> axes, std::span<const Index> margins,
                             const Layout &layout, const std::vector<int> &preferred, int ranks) {
  std::vector<std::size_t> order(layout.axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t position) {
    return std::pair(std::ranges::find(preferred, layout.axes[position]), position);
  });
  std::vector<const Axis *> ordered;
  std::vector<Index> widths;
  for (const std::size_t position : order) {
    ordered.push_back(&axes[layout.axes[position]]);
    widths.push_back(preferred.empty() ? margins[layout.axes[position]] : 0);
  }
  const std::vector<int> best = GridSearch(ordered, widths, ranks).best();
  std::vector<int> parts(order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    parts[order[i]] = best[i];
  return parts;
}

} // namespace

std::vector<std::vector<int>> plan_splits(std::span<const Axis> axes,
                                          std::span<const Index> margins,
                                          std::span<const Layout> layouts,
                                          const SplitWishes &wishes, int ranks) {
  std::vector<std::vector<int>> grids = fixed_grids(axes, layouts, wishes.splits, ranks);
  const std::vector<int> preferred = preferred_axes(axes, wishes.prefer);
  for (std::size_t number = 0; number < layouts.size(); ++number)
    if (grids[number].empty())
      grids[number] = choose_grid(axes, margins, layouts[number], preferred, ranks);
  return grids;
}

} // namespace fusion
