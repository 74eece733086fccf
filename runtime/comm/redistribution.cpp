#include "comm/redistribution.h"

#include "comm/box_tree.h"

#include <map>
#include <utility>

namespace fusion {
namespace {

/// The distinct source boxes, in an order that depends on no rank, and who holds each.
class Stock {
public:
  Stock(int dims, const Shares &sources) : held(sources.size()) {
    std::vector<std::pair<const Box *, int>> copies;
    for (int rank = 0; rank < std::ssize(sources); ++rank)
      for (const Box &box : sources[rank])
        if (volume(dims, box) > 0)
          copies.emplace_back(&box, rank);
    const auto compare = [dims](const Box *a, const Box *b) {
      return std::lexicographical_compare_three_way(
          a->dims, a->dims + dims, b->dims, b->dims + dims, [](Interval x, Interval y) {
            return std::pair(x.begin, x.end) <=> std::pair(y.begin, y.end);
          });
    };
    std::ranges::sort(copies, [&](const auto &a, const auto &b) {
      const auto order = compare(a.first, b.first);
      return order != 0 ? order < 0 : a.second < b.second;
    });
    for (const auto &[box, rank] : copies) {
      if (boxes.empty() || compare(boxes.back(), box) != 0) {
        boxes.push_back(box);
        holders.emplace_back();
      }
      held[rank].push_back({static_cast<int>(boxes.size() - 1), holders.back().size()});
      holders.back().push_back(rank);
    }
  }

  /// The rank from which `receiver` takes a box.
  int supplier(int box, int receiver) const {
    const std::vector<int> &ranks = holders[box];
    if (std::ranges::binary_search(ranks, receiver))
      return receiver;
    // On a grid, the nth copy of one box trades with the nth copies of the others.
    const std::vector<Copy> &own = held[receiver];
    const bool alike = !own.empty() && holders[own[0].box].size() == ranks.size();
    return ranks[alike ? own[0].number : (receiver + box) % ranks.size()];
  }

  struct Copy {
    int box;
    std::size_t number; ///< Among the holders of the box.
  };

  std::vector<const Box *> boxes;
  std::vector<std::vector<int>> holders; ///< For each box, rising.
  std::vector<std::vector<Copy>> held;   ///< For each rank, by rising box.
};

std::vector<Trade> listed(std::map<int, std::vector<Box>> boxes_by_rank) {
  std::vector<Trade> trades;
  trades.reserve(boxes_by_rank.size());
  for (auto &[rank, boxes] : boxes_by_rank)
    trades.push_back({rank, std::move(boxes)});
  return trades;
}

} // namespace

RedistributionPlan plan_redistribution(int dims, Element element, const Shares &sources,
                                       const Shares &targets, int rank) {
  const Stock stock(dims, sources);
  const BoxTree all(dims, stock.boxes);
  std::vector<const Box *> own_boxes;
  for (const Stock::Copy &copy : stock.held[rank])
    own_boxes.push_back(stock.boxes[copy.box]);
  const BoxTree own(dims, own_boxes);

  // Both sides list a trade by target, and then by source.
  std::vector<int> found;
  const auto met = [&](const BoxTree &tree, const Box &target) -> const std::vector<int> & {
    found.clear();
    tree.for_each_met(target, [&](int box) { found.push_back(box); });
    std::ranges::sort(found);
    return found;
  };
  std::map<int, std::vector<Box>> sends, receives;
  for (const Box &target : targets[rank])
    for (const int box : met(all, target))
      receives[stock.supplier(box, rank)].push_back(intersect(dims, target, *stock.boxes[box]));
  for (int receiver = 0; receiver < std::ssize(targets); ++receiver)
    for (const Box &target : targets[receiver])
      for (const int box : met(own, target))
        if (stock.supplier(stock.held[rank][box].box, receiver) == rank)
          sends[receiver].push_back(intersect(dims, target, *own_boxes[box]));
  return {dims, element, listed(std::move(sends)), listed(std::move(receives))};
}

Traffic traffic_in(const RedistributionPlan &plan, std::span<const Trade> trades,
                   const Communicator &ranks) {
  Traffic traffic;
  for (const Trade &trade : trades) {
    Index bytes = 0;
    for (const Box &box : trade.boxes)
      bytes += trade.rank == ranks.rank() ? 0 : volume(plan.dims, box) * bytes_of(plan.element);
    traffic.bytes += bytes;
    traffic.messages += ranks.message_of(bytes).messages;
  }
  return traffic;
}

Traffic traffic_of(int dims, Element element, const Shares &sources, const Shares &targets,
                   Index piece_bytes) {
  const Stock stock(dims, sources);
  const BoxTree all(dims, stock.boxes);
  const bool one_each =
      std::ranges::all_of(stock.held, [](const auto &copies) { return copies.size() <= 1; });
  const auto bytes_in = [&](const Box &a, const Box &b) {
    return volume(dims, intersect(dims, a, b)) * bytes_of(element);
  };
  Index longest[max_rank] = {};
  for (const Box *box : stock.boxes)
    for (int dim = 0; dim < dims; ++dim)
      longest[dim] = std::max(longest[dim], (*box)[dim].size());
  const auto most_from_one = [&](const Box &box) {
    Index bytes = bytes_of(element);
    for (int dim = 0; dim < dims; ++dim)
      bytes *= std::min(longest[dim], box[dim].size());
    return bytes;
  };
  Traffic traffic;
  for (int rank = 0; rank < std::ssize(targets); ++rank) {
    const std::vector<Box> &wanted = targets[rank];
    if (one_each && wanted.size() == 1 && most_from_one(wanted[0]) <= piece_bytes) {
      // Each box that is met comes whole, from a rank of its own.
      traffic.bytes += all.count_points(wanted[0]) * bytes_of(element);
      traffic.messages += all.count_met(wanted[0]);
      for (const Stock::Copy &copy : stock.held[rank]) {
        const Index kept = bytes_in(wanted[0], *stock.boxes[copy.box]);
        traffic.bytes -= kept;
        traffic.messages -= kept > 0;
      }
      continue;
    }
    std::map<int, Index> bytes_from;
    for (const Box &target : wanted)
      all.for_each_met(target, [&](int box) {
        bytes_from[stock.supplier(box, rank)] += bytes_in(target, *stock.boxes[box]);
      });
    bytes_from.erase(rank);
    for (const auto &[supplier, bytes] : bytes_from) {
      traffic.bytes += bytes;
      traffic.messages += bytes / piece_bytes + (bytes % piece_bytes != 0);
    }
  }
  return traffic;
}

} // namespace fusion
