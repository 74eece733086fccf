// What the order of a sweep depends on besides the sweep: the caches, and the user's wishes.
#pragma once

#include "fusion/program.h"

namespace fusion {
struct Options;
}

namespace fusion::sweep {

/// How many tiles a core can expect to keep in the last cache, at the most.
constexpr Index tiles_in_last_cache = 24;

/// Sizes are in bytes.
struct Tuning {
  Index tile_bytes;    ///< The data that the stages of a sweep hand on to each other.
  Index block_bytes;   ///< A cross-section of the march, a few of which stay in a core's caches.
  Index last_bytes;    ///< What a core can keep in the last cache.
  Index cache_bytes;   ///< More data than this is not worth keeping in any cache.
  Index thread_work;   ///< The least work, in additions, that is worth waking threads for.
  Index line;          ///< The points of a field in a cache line.
  Index time_depth;    ///< The most steps in a tile.
  Index forced_points; ///< For tests: if not 0, the size of every tile and block.

  Tuning(const Program &program, const Options &options, int threads);
};

/// `FUSION_SWEEP_TILE`, or 0. It also threads every loop.
Index forced_tile_points();

} // namespace fusion::sweep
