#include "plan/balance.h"

#include "core/split_costs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fusion {
namespace {

/// On each side: how many counts are shown, and how many of each sort are tried.
constexpr std::size_t shown = 3, tried = 12;

bool divides_evenly(int ranks, const Layout &layout, std::span<const Axis> axes) {
  Index left = ranks;
  for (const int axis : layout.axes)
    left /= std::gcd(left, axes[axis].size());
  return left == 1;
}

/// Whether one part fewer would make the largest share larger.
bool is_tight(Index size, Index parts) {
  return parts == 1 || (size + parts - 2) / (parts - 1) > (size + parts - 1) / parts;
}

/// Counts on one side: the nearest; the nearest that leave no remainder in some layout; and those
/// that change one axis of the present grids to a number of parts that wastes little.
std::set<int> candidates(const Balance &balance, const Grids &grids, int ranks, int direction) {
  std::set<int> counts;
  // Tries multiples of `unit`, nearest first.
  const auto add = [&](int unit, const auto &promises) {
    std::size_t added = 0;
    for (int count = ranks + direction * unit;
         2 * count >= ranks && count <= 2 * ranks && added < tried; count += direction * unit)
      if (promises(count)) {
        counts.insert(count);
        ++added;
      }
  };
  add(1, [](int) { return true; });
  for (const int number : balance.busy) {
    const Layout &layout = balance.layouts[number];
    add(1, [&](int count) { return divides_evenly(count, layout, balance.axes); });
    for (std::size_t i = 0; i < layout.axes.size(); ++i) {
      const int others = ranks / grids[number].parts[i];
      add(others,
          [&](int count) { return is_tight(balance.axes[layout.axes[i]].size(), count / others); });
    }
  }
  return counts;
}

} // namespace

Forecast::Division Balance::of(int ranks, const SplitWishes &wishes) const {
  const Grids grids = plan_splits(axes, layouts, workload, wishes, ranks);
  Forecast::Division division{ranks, {}, 1.0 / ranks};
  double useful = 0, held = 0;
  for (int number = 0; number < std::ssize(layouts); ++number) {
    const Grid &grid = grids[number];
    division.splits.push_back({layouts[number].name, grid.named(layouts[number], axes)});
    if (!busy.contains(number))
      continue;
    Load load(axes, layouts[number], number, workload);
    if (grid.mosaic)
      load.tile(layouts[number], *grid.mosaic);
    useful += load.total_bytes();
    held += ranks * load.on_fullest(grid.parts, 1, false);
  }
  if (held > 0)
    division.balance = useful / held;
  return division;
}

std::vector<Forecast::Division> Balance::best_near(int ranks, const std::string &prefer) const {
  const Grids grids = plan_splits(axes, layouts, workload, {{}, prefer}, ranks);
  std::vector<Forecast::Division> best;
  for (const int direction : {-1, 1}) {
    std::vector<Forecast::Division> side;
    for (const int count : candidates(*this, grids, ranks, direction))
      side.push_back(of(count, {{}, prefer}));
    // Of counts that balance alike to a thousandth, the nearer wins.
    std::ranges::sort(side, {}, [&](const Forecast::Division &division) {
      return std::pair(-std::lround(1000 * division.balance), direction * division.ranks);
    });
    std::copy_n(side.begin(), std::min(side.size(), shown), std::back_inserter(best));
  }
  std::ranges::sort(best, {}, &Forecast::Division::ranks);
  return best;
}

} // namespace fusion
