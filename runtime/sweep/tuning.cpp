#include "sweep/tuning.h"

#include "core/command_line.h"
#include "fusion/simd.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <fmt/format.h>
#include <fstream>

namespace fusion::sweep {
namespace {

/// With more steps, a block would only have to be narrower.
constexpr Index usual_depth = 32;

std::string about_first_core(const std::string &entry) {
  std::string word;
  std::ifstream("/sys/devices/system/cpu/cpu0/" + entry) >> word;
  return word;
}

/// The bits that are set in a mask such as `ff,00000003`.
Index processors_in(const std::string &mask) {
  Index count = 0;
  for (const char digit : mask)
    count += std::popcount(std::strtoul(std::string{digit}.c_str(), nullptr, 16));
  return std::max<Index>(count, 1);
}

/// `sysconf` would give a whole socket's last cache, though a core may reach only part of it.
Caches caches_here() {
  const Index siblings = processors_in(about_first_core("topology/thread_siblings"));
  Caches caches = {512 << 10, 0};
  for (int index = 0;; ++index) {
    const auto fact = [index](Text name) {
      return about_first_core(fmt::format("cache/index{}/{}", index, name));
    };
    const Index bytes = std::strtol(fact("size").c_str(), nullptr, 10) << 10;
    if (bytes <= 0)
      break;
    caches.last = bytes / std::max<Index>(processors_in(fact("shared_cpu_map")) / siblings, 1);
    if (fact("level") == "2")
      caches.second = caches.last;
  }
  return {caches.second, std::max(caches.last, caches.second)};
}

} // namespace

Index forced_tile_points() {
  const char *setting = std::getenv("FUSION_SWEEP_TILE"); // NOLINT(concurrency-mt-unsafe)
  return setting != nullptr ? std::max(std::strtol(setting, nullptr, 10), 0L) : 0;
}

Tuning::Tuning(const Program &program, const Options &options, int threads)
    : line(simd::line * (program.single ? 2 : 1)),
      time_depth(options.time_depth > 0 ? options.time_depth : usual_depth),
      forced_points(forced_tile_points()) {
  const Caches caches = program.caches.second > 0 ? program.caches : caches_here();
  tile_bytes = options.tile_kib > 0 ? options.tile_kib << 10 : caches.second / 4;
  // A virtual machine may seem to have a whole cache to itself.
  last_bytes = std::min(caches.last, tiles_in_last_cache * caches.second / 4);
  // Long runs through memory gain more from prefetching than short ones gain from a nearer cache.
  block_bytes = std::max(2 * tile_bytes, caches.last / 4);
  // A few threads may have the parts of their idle neighbours too.
  cache_bytes = forced_points > 0 ? 0 : std::max(threads, 8) * (caches.second + last_bytes);
  thread_work = forced_points > 0 ? 0 : 60000;
}

} // namespace fusion::sweep
