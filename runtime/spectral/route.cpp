#include "spectral/route.h"

#include "core/strided.h"

#include <cmath>
#include <limits>

namespace fusion::spectral {
namespace {

// Costs are for one complex point, in the time of one of the log2(n) levels of its transform.
constexpr double touch_cost = 4;  // Carrying it from pass to pass.
constexpr double gather_cost = 4; // Collecting it into a line that the kernel's rows cut across.
constexpr double send_cost = 60;  // Moving it to another rank.
constexpr double hop_cost = 1e5;  // A hop's latency, whatever its size.
constexpr int most_orders = 24;   // All of those of four dimensions.

Modes halved(const Modes &modes) {
  Modes half(modes.size());
  std::ranges::transform(modes, half.begin(), [](Index mode) { return std::abs(mode); });
  std::ranges::sort(half);
  half.erase(std::ranges::unique(half).begin(), half.end());
  return half;
}

bool splits(const Distribution &sides, int dim) {
  return std::ranges::count(sides, dim, &Side::dim) > 0;
}

/// Tries the ways to divide one order of the passes into stages.
class Search {
public:
  Search(const Problem &problem, const Teams &teams, const Box &box)
      : problem(problem), teams(teams), box(box) {}

  void try_order(Route start) {
    route = std::move(start);
    extend(teams.space, 0, 0, false);
  }

  Route best;

private:
  int passes() const { return static_cast<int>(route.order.size()); }

  /// The most that one rank holds after some passes, in complex points.
  double load(const Distribution &sides, int done) const {
    const auto points =
        static_cast<double>(volume(problem.rank(), share_of(sides, route.after(done, box), 0)));
    return done == 0 && problem.is_real() ? points / 2 : points;
  }

  double pass_cost(const Distribution &sides, int pass) const {
    const int dim = route.order[pass];
    const bool gathers = pass == 0 && dim != problem.rank() - 1;
    return load(sides, pass) * (std::log2(static_cast<double>(box[dim].size())) + touch_cost +
                                (gathers ? gather_cost : 0));
  }

  double move_cost(const Distribution &from, const Distribution &to, int done) const {
    return hop_cost + send_cost * std::max(load(from, done), load(to, done));
  }

  /// Makes the next `count` passes local. Each side that is in their way goes where it balances
  /// best.
  Distribution cleared(const Distribution &sides, int done, int count) const {
    const auto in_the_way = [&](int dim) {
      return std::ranges::count(std::span(route.order).subspan(done, count), dim) > 0;
    };
    Distribution result = sides;
    std::erase_if(result, [&](const Side &side) { return in_the_way(side.dim); });
    for (const Side &side : sides) {
      if (!in_the_way(side.dim))
        continue;
      result.push_back({Side::first_only, side.parts, side.stride, nullptr});
      int chosen = Side::first_only;
      double least = load(result, done);
      for (int dim = 0; dim < problem.rank(); ++dim) {
        result.back().dim = dim;
        if (const double own = load(result, done); !in_the_way(dim) && own < least) {
          least = own;
          chosen = dim;
        }
      }
      result.back().dim = chosen;
    }
    return result;
  }

  /// Adds a stage with all the passes that `sides` allows, and then each way to go on.
  // NOLINTNEXTLINE(misc-no-recursion): once for each stage.
  void extend(const Distribution &sides, int first, double cost, bool is_mode_layout) {
    int done = first;
    for (; done < passes() && !splits(sides, route.order[done]); ++done)
      cost += pass_cost(sides, done);
    if (cost >= least_cost)
      return;
    route.stages.push_back({sides, first, done});
    if (done == passes() && (is_mode_layout || problem.is_filter() || teams.size == 1)) {
      least_cost = cost;
      best = route;
    } else {
      if (!problem.is_filter() &&
          std::ranges::none_of(std::span(route.order).subspan(done),
                               [&](int dim) { return splits(teams.modes, dim); }))
        extend(teams.modes, done, cost + move_cost(sides, teams.modes, done), true);
      for (int count = passes() - done; count > 0; --count) {
        const Distribution next = cleared(sides, done, count);
        extend(next, done, cost + move_cost(sides, next, done), false);
      }
    }
    route.stages.pop_back();
  }

  const Problem &problem;
  const Teams &teams;
  const Box &box;
  Route route;
  double least_cost = std::numeric_limits<double>::infinity();
};

} // namespace

Box Route::after(int passes, Box box) const {
  for (const int dim : std::span(order).first(passes))
    box[dim] = {0, std::ssize(kept[dim])};
  return box;
}

Route choose_route(const Problem &problem, const Teams &teams, const Box &box,
                   const Support &support) {
  // Where there are too many orders to try, the likeliest come first: split dimensions go last.
  std::vector<int> likely;
  int half_axis = -1;
  for (const bool split : {false, true})
    for (int dim = problem.rank() - 1; dim >= 0; --dim) {
      if (problem.dims[dim].transformed() && splits(teams.space, dim) == split)
        likely.push_back(dim);
      if (problem.dims[dim].transformed() && problem.dims[dim].modes.kind == AxisKind::half_modes)
        half_axis = dim;
    }
  if (problem.fixed_order)
    likely = *problem.fixed_order;
  std::vector<std::size_t> places(likely.size());
  for (std::size_t i = 0; i < places.size(); ++i)
    places[i] = i;

  Search search(problem, teams, box);
  int tried = 0;
  do {
    Route route{.order = {}, .kept = support, .halved = half_axis, .stages = {}};
    for (const std::size_t place : places)
      route.order.push_back(likely[place]);
    if (problem.is_filter() && problem.is_real()) {
      route.halved = route.order[0];
      route.kept[route.halved] = halved(support[route.halved]);
    }
    search.try_order(std::move(route));
  } while (!problem.fixed_order && ++tried < most_orders &&
           std::ranges::next_permutation(places).found);
  return std::move(search.best);
}

Problem with_fixed_order(Problem problem, std::span<const Layout> layouts) {
  Grids grids;
  for (const Layout &layout : layouts)
    for (std::vector<int> &own = grids.emplace_back().parts; own.size() < layout.axes.size();)
      own.push_back(own.empty() ? 2 : 1);
  // The sides of a solve's modes depend on the real split.
  Problem nominal = problem;
  nominal.mode_sides.reset();
  const Teams teams(nominal, layouts, grids, 2);
  problem.fixed_order =
      choose_route(nominal, teams, teams.box_of(nominal, 0), nominal.all_modes()).order;
  return problem;
}

} // namespace fusion::spectral
