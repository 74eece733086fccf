#include "comm/timetable.h"

#include <bit>

namespace fusion {
namespace {

/// XOR pairs ranks off if their number is a power of two. Otherwise they pass round a ring.
int step_of(int sender, int receiver, int ranks) {
  return std::has_single_bit(static_cast<unsigned>(ranks)) ? sender ^ receiver
                                                           : (receiver - sender + ranks) % ranks;
}

void deal(Timetable &timetable, Cargo Round::*way, const Trade &trade, int step) {
  const int dims = timetable.dims;
  Index points = 0;
  for (const Box &box : trade.boxes)
    points += volume(dims, box);
  auto box = trade.boxes.begin();
  Index before = 0; // The points of the boxes before `box`.
  for (Index round = 0; round < std::min(std::ssize(timetable.rounds), points); ++round) {
    Cargo &cargo = timetable.rounds[round].*way;
    const Index offset = cargo.bytes;
    const std::size_t first_load = cargo.loads.size();
    for (Interval rest = portion(points, std::ssize(timetable.rounds), round); !rest.empty();) {
      const Index size = volume(dims, *box);
      const Interval taken = {rest.begin - before, std::min(rest.end - before, size)};
      for_each_piece(dims, *box, taken, [&](const Box &piece, Index) {
        cargo.loads.push_back(
            {piece, cargo.bytes, volume(dims, piece) * bytes_of(timetable.element)});
        cargo.bytes += cargo.loads.back().bytes;
      });
      rest.begin += taken.size();
      if (taken.end == size) {
        before += size;
        ++box;
      }
    }
    cargo.parcels.push_back({trade.rank, step, offset, cargo.bytes - offset, first_load,
                             cargo.loads.size() - first_load});
  }
}

} // namespace

Timetable make_timetable(const RedistributionPlan &plan, int rank, int ranks, Index rounds) {
  Timetable timetable{plan.dims, plan.element, std::vector<Round>(rounds)};
  for (const bool out : {true, false}) {
    std::vector<std::pair<int, const Trade *>> steps;
    for (const Trade &trade : out ? plan.sends : plan.receives)
      if (trade.rank != rank)
        steps.emplace_back(
            out ? step_of(rank, trade.rank, ranks) : step_of(trade.rank, rank, ranks), &trade);
    std::ranges::sort(steps);
    for (const auto &[step, trade] : steps)
      deal(timetable, out ? &Round::out : &Round::in, *trade, step);
  }
  return timetable;
}

} // namespace fusion
