#include "plan/room.h"

#include "core/text.h"
#include "plan/memory_forecast.h"
#include "run/run.h"

#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <sys/sysinfo.h>

namespace fusion {
namespace {

/// Buffers, MPI and the system need the rest.
constexpr double usable_share = 0.85;
constexpr Index most_ranks = 1 << 20;

/// What this node may use: its memory and swap, or what its job's control group allows.
Index node_bytes() {
  struct sysinfo machine = {};
  sysinfo(&machine);
  const auto swap = static_cast<Index>(machine.totalswap * machine.mem_unit);
  auto least = static_cast<Index>(machine.totalram * machine.mem_unit);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/"))
      continue;
    std::filesystem::path folder = "/sys/fs";
    for (const std::filesystem::path &part : std::filesystem::path("cgroup" + line.substr(3))) {
      folder /= part;
      if (Index limit = 0; std::ifstream(folder / "memory.max") >> limit)
        least = std::min(least, limit);
    }
  }
  return least + swap;
}

MemoryForecast arrays_of(Run &run, bool with_constants) {
  MemoryForecast arrays;
  for (const auto &[array, lifetime] : run.arrays.waiting())
    if (with_constants || lifetime.first != constant.first)
      arrays.add_array(*array, lifetime);
  for (const ArrayRedistribution &move : run.redistributions)
    arrays.pair(move.target, move.source);
  return arrays;
}

/// The fewest ranks, in whole nodes like this one, that would each need no more than so many bytes;
/// or else 0.
Index ranks_that_fit(Run &run, Index a_node, double bytes) {
  const MemoryForecast arrays = arrays_of(run, true);
  const auto fits = [&](Index nodes) {
    Domain imagined(run.ranks().imagine(static_cast<int>(nodes * a_node)));
    imagined.axes = run.domain.axes;
    imagined.layouts = run.domain.layouts;
    imagined.split(run.workload, {{}, run.options.wishes.prefer});
    Forecast forecast{};
    forecast.threads = run.threads;
    arrays.settle(imagined, forecast);
    return static_cast<double>(forecast.memory_bytes) <= bytes;
  };
  Index few = std::max<Index>(run.ranks().size() / a_node, 1), enough = few;
  for (; !fits(enough); enough *= 2) {
    if (2 * enough * a_node > most_ranks)
      return 0;
    few = enough;
  }
  while (enough - few > 1) {
    const Index middle = (few + enough) / 2;
    (fits(middle) ? enough : few) = middle;
  }
  return enough * a_node;
}

} // namespace

void require_room(Run &run) {
  // A node may hold a constant only once, so a refusal leaves them out, and advice counts them.
  const MemoryForecast arrays = arrays_of(run, false);
  Communicator &ranks = run.ranks();
  Communicator node(ranks, ranks.node());
  Index own = 0;
  ranks.together([&] { own = arrays.array_bytes(run.domain, ranks.rank(), run.threads); });
  const double needed = node.combine(static_cast<double>(own), Combiner::sum);
  const auto available = static_cast<double>(node_bytes());
  ranks.together([&] {
    if (needed <= available || !node.is_root())
      return;
    const Index enough = ranks_that_fit(run, node.size(), usable_share * available / node.size());
    throw Error(fmt::format("the arrays need {} of memory on a node with {}, which has {}; {}",
                            show_bytes(needed), counted(node.size(), "rank"), show_bytes(available),
                            enough == 0 ? "no number of ranks would be enough, so use smaller sizes"
                                        : fmt::format("they would fit on {}, at {} a node",
                                                      counted(enough, "rank"), node.size())));
  });
}

} // namespace fusion
