#include "core/splits.h"

#include "core/error.h"
#include "core/split_costs.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <limits>
#include <set>

namespace fusion {
namespace {

constexpr double tolerance = 1.1;

/// The most that transposes add to a grid's cost. Halving the work must still be worth them.
constexpr double most_surcharge = 0.75;
/// What a move outside every loop counts for, beside one that repeats.
constexpr double once_weight = 0.01;

/// Searches the ways to factor a rank count over a layout's axes, given the other layouts' grids.
class GridSearch {
public:
  GridSearch(std::span<const Axis> axes, std::span<const Layout> layouts, int number,
             const Workload &workload, const std::vector<int> &preferred, Grids &grids)
      : layouts(layouts), grids(grids), parts(grids[number]),
        load(axes, layouts[number], number, workload) {
    const std::vector<int> &own = layouts[number].axes;
    const auto place = [&](std::size_t position) {
      return std::pair(std::ranges::find(preferred, own[position]), position);
    };
    for (std::size_t position = 0; position < own.size(); ++position) {
      const bool named = place(position).first != preferred.end();
      ordered_by_user |= named;
      if (named || load.divides(position))
        order.push_back(position);
    }
    if (order.empty())
      order.push_back(0);
    std::ranges::sort(order, {}, place);
    parts.assign(own.size(), 1);
    for (const Move &move : workload.moves)
      if (!ordered_by_user && (move.from.layout == number || move.to.layout == number)) {
        const double bytes = std::min(move.from.bytes(axes), move.to.bytes(axes));
        moves.emplace_back(&move, (move.repeats ? 1 : once_weight) * bytes /
                                      std::max(bytes, load.largest_bytes()));
      }
  }

  /// Sets the layout's grid.
  void choose(int ranks) {
    for (int factor = 1; factor <= ranks / factor; ++factor)
      if (ranks % factor == 0)
        factors.insert({factor, ranks / factor});
    for (const std::size_t position : order)
      parts[position] = 0;
    visit(0, ranks, [&](double cost, double) {
      // Rounding must not keep the many grids of equal cost in the search.
      bound = cost * (1 - 1e-9) - 1e-9;
      return false;
    });
    bound = (bound + 1e-6) * tolerance;
    std::vector<int> best;
    double least = std::numeric_limits<double>::infinity();
    visit(0, ranks, [&](double, double traffic) {
      if (traffic < least) {
        least = traffic;
        best = parts;
      }
      return least == 0;
    });
    parts = best;
  }

private:
  /// Calls `found(cost, traffic)` for each grid that costs no more than `bound`, until it returns
  /// true. The largest factors of the first axes come first.
  template <class Found>
  // NOLINTNEXTLINE(misc-no-recursion): once for each axis.
  bool visit(std::size_t depth, int left, const Found &found) {
    const double work = load.on_fullest(parts, left, !ordered_by_user);
    if (work > bound)
      return false;
    if (depth == order.size()) {
      double traffic = 0;
      for (const auto &[move, weight] : moves)
        traffic += weight * transposes(*move, layouts, grids);
      const double cost = work * (1 + most_surcharge * traffic / (1 + traffic));
      return cost <= bound && found(cost, traffic);
    }
    for (const int factor : factors) {
      if (depth + 1 == order.size() ? factor != left : left % factor != 0)
        continue;
      parts[order[depth]] = factor;
      if (visit(depth + 1, left / factor, found))
        return true;
    }
    parts[order[depth]] = 0;
    return false;
  }

  std::span<const Layout> layouts;
  const Grids &grids;
  std::vector<int> &parts;
  Load load;
  std::vector<std::size_t> order; ///< The positions of the axes to split, by preference.
  bool ordered_by_user = false;
  std::vector<std::pair<const Move *, double>> moves; ///< Each with its weight.
  std::set<int, std::greater<>> factors;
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
Grids fixed_grids(std::span<const Axis> axes, std::span<const Layout> layouts,
                  const std::vector<std::string> &splits, int ranks) {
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

} // namespace

Grids plan_splits(std::span<const Axis> axes, std::span<const Layout> layouts,
                  const Workload &workload, const SplitWishes &wishes, int ranks) {
  const Grids fixed = fixed_grids(axes, layouts, wishes.splits, ranks);
  const std::vector<int> preferred = preferred_axes(axes, wishes.prefer);
  Grids grids = fixed;
  // In the first round a layout knows only the grids of the earlier ones.
  const int rounds = layouts.size() > 1 && !workload.moves.empty() ? 2 : 1;
  for (int round = 0; round < rounds; ++round)
    for (int number = 0; number < std::ssize(layouts); ++number)
      if (fixed[number].empty())
        GridSearch(axes, layouts, number, workload, preferred, grids).choose(ranks);
  return grids;
}

} // namespace fusion
