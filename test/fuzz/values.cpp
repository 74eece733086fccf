// Fuzzes the values of options. One text is tried as a setting, a time, a count of steps, and as
// what follows `--solver`, `--prefer` and, a line for each, `--split`.
#include "core/durations.h"
#include "core/split_wishes.h"
#include "core/text.h"
#include "sample.h"
#include "solve/choice.h"

#include <cmath>
#include <numeric>

using namespace fusion;

static const std::vector<Axis> axes = {{"x", AxisKind::cells, 0, 1, 16, {}},
                                       {"y", AxisKind::periodic, 0, 1, 4, {}},
                                       {"z", AxisKind::nodes, 0, 1, 3, {}},
                                       {"μ", AxisKind::range, 0, 0, 2, {}}};
static const std::vector<Layout> layouts = {{"a", {0, 1, 2, 3}}, {"b", {2, 1}}};

/// With `count` of the layouts.
static void try_splits(const std::string &text, std::size_t count, int ranks) {
  const std::span some(layouts.data(), count);
  const Workload workload{{{0, Element::real, {{0, Points::whole, 1, 1, false}}}}, {}};
  for (const Grid &grid :
       fixed_grids(axes, some, MosaicRules(axes, some, workload), split(text, '\n'), ranks))
    require(grid.parts.empty() || std::reduce(grid.parts.begin(), grid.parts.end(),
                                              grid.mosaic_parts(), std::multiplies()) == ranks);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  // A word of a command line ends at its first zero byte.
  const std::string text(data, std::find(data, data + size, '\0'));
  Params params(sample.params);
  allow_usage_error([&] { params.set(text); });
  require_declared_types(params);
  allow_usage_error([&] {
    const double seconds = parse_duration(text, "--walltime");
    require(seconds > 0 && std::isfinite(seconds));
  });
  allow_usage_error([&] { require(parse_steps(text, "--checkpoint-every").value_or(1) >= 1); });
  allow_usage_error([&] { require(!solve::parse_choice(text).arguments.fault()); });
  allow_usage_error([&] {
    for (const int axis : preferred_axes(axes, text))
      require(axis >= 0 && axis < std::ssize(axes));
  });
  allow_usage_error([&] { try_splits(text, 1, 6); });
  allow_usage_error([&] { try_splits(text, 2, 12); });
  return 0;
}
