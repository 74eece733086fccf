#include "comm/spreading.h"

#include "comm/packing.h"
#include "comm/waiting.h"

#include <numeric>

namespace fusion {
namespace {

/// In each round, ranks `write` on their node's boards, which they use as one; the leaders `trade`
/// what is there; and all `read` it.
template <class Write, class Trade, class Read>
void relay(LanePool &pool, Index bytes, Index rounds, Write write, Trade trade, Read read) {
  const Nodes &nodes = pool.nodes;
  Lane &lane = pool.take(bytes / nodes.within.size() + 1);
  for (Index round = 0; round < rounds; ++round) {
    lane.await();
    write(round, lane);
    lane.signal();
    if (nodes.count() > 1) {
      if (nodes.within.is_root()) {
        lane.await();
        trade(round, lane);
      }
      lane.signal();
    }
    lane.await();
    read(round, lane);
    lane.signal();
  }
  lane.release();
}

Index rounds_for(Index bytes, Index limit) { return (bytes + limit - 1) / limit; }

} // namespace

void broadcast_box(LanePool &pool, const Spread &spread, const Box &box, int root) {
  const Index size = bytes_of(spread.element), points = volume(spread.dims, box);
  if (points == 0)
    return;
  const Index rounds = rounds_for(points * size, pool.round_bytes());
  const auto move = [&](Way way, const View &view, Index round, const Lane &lane) {
    carry(way, spread.element, spread.dims, box, portion(points, rounds, round), view,
          lane.board(0));
  };
  const bool gives = pool.ranks.rank() == root;
  if (gives)
    pool.ranks.count(pool.ranks.message_of(points * size));
  relay(
      pool, portion(points, rounds, 0).size() * size, rounds,
      [&](Index round, const Lane &lane) {
        if (gives)
          move(Way::pack, spread.source, round, lane);
      },
      [&](Index round, const Lane &lane) {
        const Waiting waiting;
        MPI_Bcast(lane.board(0), static_cast<int>(portion(points, rounds, round).size() * size),
                  MPI_BYTE, pool.nodes.node_of[root], pool.nodes.between.handle());
      },
      [&](Index round, const Lane &lane) { move(Way::unpack, spread.target, round, lane); });
}

void gather_boxes(LanePool &pool, const Spread &spread, const Box &wants,
                  const std::function<std::optional<Box>(int)> &box_of) {
  const Nodes &nodes = pool.nodes;
  const Index size = bytes_of(spread.element);
  Index total = 0;
  for (const int rank : nodes.by_node)
    if (const std::optional<Box> box = box_of(rank))
      total += volume(spread.dims, *box) * size;
  if (total == 0)
    return;
  const Index rounds = rounds_for(total, pool.round_bytes(nodes.count()));
  // Every rank gives an equal part of its box to each round. They lie node by node.
  const auto for_each_part = [&](Index round, const auto &action) {
    Index offset = 0;
    for (const int rank : nodes.by_node) {
      const std::optional<Box> box = box_of(rank);
      if (!box)
        continue;
      const Interval points = portion(volume(spread.dims, *box), rounds, round);
      action(rank, *box, points, offset);
      offset += points.size() * size;
    }
  };
  relay(
      pool, total / rounds + pool.ranks.size() * size, rounds,
      [&](Index round, const Lane &lane) {
        for_each_part(round, [&](int rank, const Box &box, Interval points, Index offset) {
          if (rank == pool.ranks.rank())
            carry(Way::pack, spread.element, spread.dims, box, points, spread.source,
                  lane.board(0) + offset);
        });
      },
      [&](Index round, Lane &lane) {
        lane.counts.assign(2 * nodes.starts.size(), 0);
        int *counts = lane.counts.data(), *offsets = counts + nodes.count();
        for_each_part(round, [&](int rank, const Box &, Interval points, Index) {
          counts[nodes.node_of[rank]] += static_cast<int>(points.size() * size);
        });
        std::exclusive_scan(counts, offsets, offsets, 0);
        const Waiting waiting;
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, lane.board(0), counts, offsets, MPI_BYTE,
                       nodes.between.handle());
      },
      [&](Index round, const Lane &lane) {
        for_each_part(round, [&](int, const Box &box, Interval points, Index offset) {
          carry(Way::unpack, spread.element, spread.dims, box, points, wants, spread.target,
                lane.board(0) + offset);
        });
      });
}

} // namespace fusion
