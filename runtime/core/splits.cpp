#include "core/splits.h"

#include "core/split_costs.h"
#include "core/split_wishes.h"
#include "core/text.h"

#include <algorithm>
#include <limits>
#include <set>

namespace fusion {
namespace {

constexpr double tolerance = 1.1;
/// A mosaic has more neighbours than a grid, so it must be so many times as cheap.
constexpr double mosaic_gain = 1.03;

/// The most that transposes add to a grid's cost. Halving the work must still be worth them.
constexpr double most_surcharge = 0.75;
/// What a move outside every loop counts for, beside one that repeats.
constexpr double once_weight = 0.01;

/// Searches the ways to factor a rank count over a layout's axes, given the other layouts' grids.
class GridSearch {
public:
  GridSearch(std::span<const Axis> axes, std::span<const Layout> layouts, int number,
             const Workload &workload, const std::vector<int> &preferred, Grids &grids)
      : layouts(layouts), grids(grids), parts(grids[number].parts),
        load(axes, layouts[number], number, workload) {
    const std::vector<int> &own = layouts[number].axes;
    const auto place = [&](std::size_t position) {
      return std::pair(std::ranges::find(preferred, own[position]), position);
    };
    const Mosaic *mosaic = grids[number].mosaic.get();
    if (mosaic)
      load.tile(layouts[number], *mosaic);
    std::vector<std::size_t> free;
    for (std::size_t position = 0; position < own.size(); ++position) {
      const bool named = place(position).first != preferred.end();
      ordered_by_user |= named;
      if (mosaic && mosaic->position_of(own[position]) >= 0)
        continue;
      free.push_back(position);
      if (named || load.divides(position))
        order.push_back(position);
    }
    if (order.empty() && !free.empty())
      order.push_back(free[0]);
    std::ranges::sort(order, {}, place);
    parts.assign(own.size(), 1);
    for (const Move &move : workload.moves)
      if (!ordered_by_user && (move.from.layout == number || move.to.layout == number)) {
        const double bytes = std::min(move.from.bytes(axes), move.to.bytes(axes));
        moves.emplace_back(&move, (move.repeats ? 1 : once_weight) * bytes /
                                      std::max(bytes, load.largest_bytes()));
      }
  }

  /// Sets the layout's grid, for the ranks of one part of any mosaic. Gives the least cost of any.
  double choose(int ranks) {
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
    const double least_cost = bound;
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
    return least_cost;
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

/// Grids for all the layouts, and what the cheapest would have cost.
struct Arrangement {
  Grids grids;
  double least_cost = 0;
};

class Planner {
public:
  Planner(std::span<const Axis> axes, std::span<const Layout> layouts, const Workload &workload,
          const SplitWishes &wishes, int ranks)
      : axes(axes), layouts(layouts), workload(workload), rules(axes, layouts, workload),
        fixed(fixed_grids(axes, layouts, rules, wishes.splits, ranks)),
        preferred(preferred_axes(axes, wishes.prefer)), ranks(ranks) {}

  Grids plan() const {
    Arrangement best = complete(fixed);
    if (std::ranges::any_of(fixed, [](const Grid &grid) { return !!grid.mosaic; }))
      return best.grids;
    const double plain_cost = best.least_cost, ideal = ideal_cost();
    for (const std::vector<int> &tiled : rules.candidates()) {
      // An order that the user gave is not lightly overruled.
      const bool is_welcome = preferred.empty() || std::ranges::count(tiled, preferred[0]) > 0;
      for (auto parts = static_cast<int>(std::min<Index>(ranks, Mosaic::cells_of(axes, tiled)));
           parts > 1; --parts) {
        const double bound = std::min(best.least_cost / mosaic_gain,
                                      plain_cost / (is_welcome ? mosaic_gain : tolerance));
        if (ranks % parts != 0 || ideal >= bound)
          continue;
        if (std::optional<Arrangement> own = with_mosaic(tiled, parts);
            own && own->least_cost < bound)
          best = std::move(*own);
      }
    }
    return best.grids;
  }

private:
  Arrangement complete(Grids grids) const {
    double cost = 0;
    // In the first round a layout knows only the grids of the earlier ones.
    const int rounds = layouts.size() > 1 && !workload.moves.empty() ? 2 : 1;
    for (int round = 0; round < rounds; ++round) {
      cost = 0;
      for (int number = 0; number < std::ssize(layouts); ++number)
        if (fixed[number].parts.empty())
          cost += GridSearch(axes, layouts, number, workload, preferred, grids)
                      .choose(ranks / grids[number].mosaic_parts());
    }
    return {std::move(grids), cost};
  }

  double ideal_cost() const {
    double bytes = 0;
    for (int number = 0; number < std::ssize(layouts); ++number)
      if (fixed[number].parts.empty())
        bytes += Load(axes, layouts[number], number, workload).total_bytes();
    return bytes / ranks;
  }

  std::optional<Arrangement> with_mosaic(const std::vector<int> &tiled, int parts) const {
    Grids grids = fixed;
    std::shared_ptr<const Mosaic> mosaic;
    for (std::size_t number = 0; number < grids.size(); ++number) {
      if (!takes_mosaic(layouts[number], tiled))
        continue;
      if (!fixed[number].parts.empty() || strands_ranks(layouts[number], tiled, parts, ranks))
        return std::nullopt;
      grids[number].mosaic = mosaic = mosaic ? mosaic : rules.make(tiled, parts);
    }
    return complete(std::move(grids));
  }

  std::span<const Axis> axes;
  std::span<const Layout> layouts;
  const Workload &workload;
  const MosaicRules rules;
  const Grids fixed;
  const std::vector<int> preferred;
  int ranks;
};

} // namespace

std::vector<std::pair<std::string, int>> Grid::named(const Layout &layout,
                                                     std::span<const Axis> axes) const {
  std::vector<std::pair<std::string, int>> cuts;
  std::vector<std::string> tiled;
  for (std::size_t position = 0; position < parts.size(); ++position) {
    cuts.emplace_back(axes[layout.axes[position]].name, parts[position]);
    if (mosaic && mosaic->position_of(layout.axes[position]) >= 0)
      tiled.push_back(cuts.back().first);
  }
  if (mosaic)
    cuts.emplace(cuts.begin(), join(tiled, "+"), mosaic->parts());
  return cuts;
}

Grids plan_splits(std::span<const Axis> axes, std::span<const Layout> layouts,
                  const Workload &workload, const SplitWishes &wishes, int ranks) {
  return Planner(axes, layouts, workload, wishes, ranks).plan();
}

} // namespace fusion
