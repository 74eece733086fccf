// The buffers that exchanges and collectives borrow, and how ranks fall into nodes.
#pragma once

#include "comm/in_order.h"
#include "comm/shared_memory.h"
#include "core/exchange_kind.h"

#include <algorithm>
#include <map>

namespace fusion {

/// The nodes of a communicator's ranks. Nodes are in the order of their first ranks, the leaders.
struct Nodes {
  /// Collective. If `apart` is set, every rank is a node.
  Nodes(const Communicator &ranks, bool apart);

  int count() const { return static_cast<int>(starts.size()) - 1; }
  std::span<const int> members(int node) const {
    return std::span(by_node).subspan(starts[node], starts[node + 1] - starts[node]);
  }
  /// The place of a rank in this rank's node, or -1 if it is in another.
  int local(int rank) const;

  Communicator within;
  Communicator between; ///< The leaders. Other ranks do not use theirs.
  int own;
  std::vector<int> node_of, by_node, starts;
};

/// Buffers for one operation at a time. Each rank has a board, which the ranks of its node can read
/// and write, and which they hand to each other by signals. All of them give every signal.
class Lane {
public:
  /// Collective over the node.
  Lane(Nodes &nodes, Memory &memory, Index capacity);
  Lane(const Lane &) = delete;
  Lane &operator=(const Lane &) = delete;
  ~Lane() = default;

  /// The boards follow each other.
  std::byte *board(int local) const { return header(nodes.within.size()) + local * capacity; }
  std::byte *board() const { return board(nodes.within.rank()); }
  /// Where on the board of `from` its data for `to` starts.
  Index &offset(int from, int to) const;
  /// Private, and as large as a board. It takes memory only once it is asked for.
  std::byte *inbox();

  /// Makes what this rank has written visible to those that `await` it.
  void signal();
  /// Waits until a rank of the node, or each, has given as many signals as this one.
  void await(int local) const;
  void await() const;
  /// Ends an operation. The next one awaits this before it writes on a board.
  void release();

  Nodes &nodes;
  const Index capacity;
  bool busy = false;
  std::vector<MPI_Request> requests;
  std::vector<int> counts; ///< For the arguments of MPI's collectives.

private:
  /// A rank's count of signals, and its offsets.
  std::byte *header(int local) const { return shared.data() + local * header_bytes; }

  Memory &memory;
  Index header_bytes;
  SharedMemory shared;
  std::byte *private_buffer = nullptr;
  Index signals = 0;
};

/// How many bytes to or from so many ranks make a round of a long exchange. What is packed is still
/// in cache when it is read, and messages are long enough for a network.
constexpr Index best_round_bytes(Index peers) {
  return std::max<Index>(1 << 20, peers * (64 << 10));
}

/// The lanes of one communicator. Calls are collective.
class LanePool {
public:
  LanePool(Communicator &ranks, Memory &memory, bool apart)
      : ranks(ranks), apart(apart), nodes(ranks, apart), memory(memory) {}

  /// The most bytes that a rank should put through a lane at once, to or from so many ranks.
  Index round_bytes(Index peers = 1) const;
  /// A free lane, which is made if there is none so large. All ranks give the same `bytes`.
  Lane &find(Index bytes);
  /// As `find`, but the lane is busy until its `release`.
  Lane &take(Index bytes);

  Communicator &ranks;
  const bool apart;
  Nodes nodes;
  /// The fastest exchange that has been found for a timer and the logarithm of a size.
  std::map<std::pair<const void *, int>, ExchangeKind> choices;

private:
  Memory &memory;
  InOrder<Lane> lanes;
};

/// All the pools of a run.
class Lanes {
public:
  explicit Lanes(Memory &memory) : memory(memory) {}

  /// The first call for a communicator is collective. `apart` is that of `Nodes`.
  LanePool &of(Communicator &ranks, bool apart = false);

private:
  Memory &memory;
  InOrder<LanePool> pools;
};

} // namespace fusion
