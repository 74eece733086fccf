#include "checkpoint/spool.h"

#include "io/hdf5.h"

#include <algorithm>
#include <fcntl.h>

namespace fusion {
namespace {

constexpr Index burst_bytes = 2 * hdf5::piece_bytes;
constexpr Index page = hdf5::alignment;

/// A disk over a network is slow to answer, and reaches its rate only with many writes under way.
Index bursts_for(Index total) { return std::clamp<Index>(total / 32 / burst_bytes, 3, 16); }

} // namespace

Spool::Spool(const std::filesystem::path &path, Index total)
    : cached(path, O_WRONLY), bursts(bursts_for(total)) {
  try {
    direct.emplace(path, O_WRONLY | O_DIRECT);
  } catch (const FileFailure &) { // NOLINT(bugprone-empty-catch)
    // This file system has only the way through the cache.
  }
  for (Burst &burst : bursts) {
    burst.data.reset(static_cast<std::byte *>(std::aligned_alloc(page, burst_bytes + page)));
    if (!burst.data)
      throw std::bad_alloc();
  }
}

void Spool::begin(Index start, Index bytes) {
  send(true);
  offset = start;
  // Writes to room that has been set aside can overlap. If it cannot be, they will say why.
  fallocate(cached.descriptor(), 0, start, bytes);
}

std::span<std::byte> Spool::next(Index bytes) {
  if (filled + bytes > burst_bytes + page)
    send(false);
  std::byte *room = bursts[current].data.get() + filled;
  filled += bytes;
  return {room, room + bytes};
}

/// Only whole pages can go past the cache. The rest begins the next burst, or ends the run.
void Spool::send(bool is_last) {
  const std::span<const std::byte> data(bursts[current].data.get(), filled);
  const bool is_direct = direct && offset % page == 0 && filled >= hdf5::piece_bytes;
  const Index sent = is_direct ? filled / page * page : filled;
  if (is_direct)
    bursts[current].writing = std::async(std::launch::async, [=, this, start = offset] {
      try {
        direct->write(start, data.first(sent));
      } catch (const FileFailure &) {
        // Some file systems want a wider alignment. A true failure will come again.
        cached.write(start, data.first(sent));
      }
    });
  else
    cached.write(offset, data);
  offset += sent;
  filled -= sent;
  if (is_last)
    cached.write(offset, data.last(std::exchange(filled, 0)));
  if (!is_direct)
    return;
  current = (current + 1) % bursts.size();
  if (bursts[current].writing.valid())
    bursts[current].writing.get();
  std::ranges::copy(data.last(filled), bursts[current].data.get());
}

void Spool::close() {
  send(true);
  for (Burst &burst : bursts)
    if (burst.writing.valid())
      burst.writing.get();
  cached.sync();
  cached.close();
}

} // namespace fusion
