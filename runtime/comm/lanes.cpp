#include "comm/lanes.h"

#include "comm/waiting.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <thread>

namespace fusion {
namespace {

/// The count of signals has cache lines to itself.
constexpr Index signal_bytes = 128;

std::atomic_ref<Index> signals_of(std::byte *header) {
  return std::atomic_ref(*reinterpret_cast<Index *>(header));
}

} // namespace

Nodes::Nodes(const Communicator &ranks, bool apart)
    : within(ranks, apart ? ranks.rank() : ranks.node()), between(ranks, within.is_root() ? 0 : 1),
      own(between.rank()), node_of(ranks.size()), by_node(ranks.size()) {
  MPI_Bcast(&own, 1, MPI_INT, 0, within.handle());
  MPI_Allgather(&own, 1, MPI_INT, node_of.data(), 1, MPI_INT, ranks.handle());
  starts.resize(std::ranges::max(node_of) + 2);
  for (const int node : node_of)
    ++starts[node + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> next = starts;
  for (int rank = 0; rank < ranks.size(); ++rank)
    by_node[next[node_of[rank]]++] = rank;
}

int Nodes::local(int rank) const {
  const std::span<const int> ranks = members(own);
  return node_of[rank] == own
             ? static_cast<int>(std::ranges::lower_bound(ranks, rank) - ranks.begin())
             : -1;
}

Lane::Lane(Nodes &nodes, Memory &memory, Index capacity)
    : nodes(nodes), capacity(capacity), memory(memory),
      header_bytes(signal_bytes * (2 + nodes.within.size() * Index{sizeof(Index)} / signal_bytes)),
      shared(nodes.within, memory, header_bytes + capacity) {}

Index &Lane::offset(int from, int to) const {
  return reinterpret_cast<Index *>(header(from) + signal_bytes)[to];
}

std::byte *Lane::inbox() {
  if (!private_buffer)
    private_buffer = memory.reserve_alone(capacity);
  return private_buffer;
}

void Lane::signal() {
  signals_of(header(nodes.within.rank())).store(++signals, std::memory_order_release);
}

void Lane::await(int local) const {
  constexpr int patience = 500;
  const std::atomic_ref<Index> given = signals_of(header(local));
  const Waiting waiting;
  for (Index tries = 0; given.load(std::memory_order_acquire) < signals; ++tries) {
    if (tries < patience)
      continue;
    // The other rank may be waiting for a message of ours that MPI has yet to move, or for a core.
    if (int found = 0; tries % 16 != 15)
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, nodes.within.handle(), &found, MPI_STATUS_IGNORE);
    else
      std::this_thread::yield();
  }
}

void Lane::await() const {
  for (int local = 0; local < nodes.within.size(); ++local)
    await(local);
}

void Lane::release() {
  signal();
  busy = false;
}

Index LanePool::round_bytes(Index peers) const {
  return std::min(best_round_bytes(peers), ranks.piece_bytes());
}

Lane &LanePool::find(Index bytes) {
  for (Lane &lane : lanes)
    if (!lane.busy && lane.capacity >= bytes)
      return lane;
  // Few sizes, so that operations of about one size share a lane.
  constexpr Index smallest = 2048;
  const auto step =
      std::max(static_cast<Index>(std::bit_floor<std::uint64_t>(bytes) / 8), smallest);
  return lanes.emplace_back(nodes, memory, (bytes / step + 1) * step);
}

Lane &LanePool::take(Index bytes) {
  Lane &lane = find(bytes);
  lane.busy = true;
  return lane;
}

LanePool &Lanes::of(Communicator &ranks, bool apart) {
  for (LanePool &pool : pools)
    if (&pool.ranks == &ranks && pool.apart == apart)
      return pool;
  return pools.emplace_back(ranks, memory, apart);
}

} // namespace fusion
