#include "solve/multigrid/arena.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace fusion::solve::multigrid {
namespace {

constexpr Index cache_line = 64, smallest_block = 256 << 10, huge_page = 2 << 20;

/// Arenas share the run's `Memory`.
std::mutex reserving;

} // namespace

std::byte *Arena::take(Index bytes, bool zeroed) {
  bytes = (bytes + cache_line - 1) & -cache_line;
  std::unique_lock lock(taking);
  auto block =
      std::ranges::find_if(blocks, [&](const Block &b) { return b.used + bytes <= b.bytes; });
  if (block == blocks.end()) {
    // Blocks grow with the arena, and are whole huge pages once they are worth one.
    Index size = std::max({bytes, total / 8, smallest_block});
    if (total + size > huge_page / 2)
      size = (size + huge_page - 1) & -huge_page;
    const std::lock_guard alone(reserving);
    block = blocks.insert(block, {memory.reserve_alone(size), size, 0, 0});
    total += size;
  }
  std::byte *const start = block->start + block->used;
  const Index soiled = std::clamp<Index>(block->soiled - block->used, 0, bytes);
  block->used += bytes;
  lock.unlock();
  if (zeroed)
    std::memset(start, 0, soiled);
  return start;
}

Arena::Mark Arena::mark() const {
  Mark used;
  for (const Block &block : blocks)
    used.push_back(block.used);
  return used;
}

void Arena::reset(const Mark &since) {
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    Block &block = blocks[number];
    block.soiled = std::max(block.soiled, block.used);
    block.used = number < since.size() ? since[number] : 0;
  }
}

std::byte *scratch_bytes(Use use, Index bytes) {
  thread_local std::vector<std::byte> rooms[3];
  std::vector<std::byte> &room = rooms[static_cast<int>(use)];
  // Vectors may overrun the end.
  if (const Index needed = bytes + 3 * cache_line; std::ssize(room) < needed)
    room.resize(needed);
  return room.data() + (-reinterpret_cast<std::uintptr_t>(room.data()) & (cache_line - 1));
}

} // namespace fusion::solve::multigrid
