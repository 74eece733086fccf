// A redistribution plan, cut into rounds that fit a buffer.
#pragma once

#include "comm/packing.h"
#include "comm/redistribution.h"

namespace fusion {

/// What goes to or comes from one other rank in one round.
struct Parcel {
  int rank;
  int step; ///< When the two meet, in an order in which each rank has one partner each way.
  Index offset, bytes;
  std::size_t first_load, load_count;
};

/// What goes one way in one round, as it lies in a buffer: by rising step.
struct Cargo {
  std::vector<Parcel> parcels;
  std::vector<PackedBox> loads;
  Index bytes = 0;

  std::span<const PackedBox> loads_of(const Parcel &parcel) const {
    return std::span(loads).subspan(parcel.first_load, parcel.load_count);
  }
};

struct Round {
  Cargo out, in;
};

struct Timetable {
  int dims;
  Element element;
  std::vector<Round> rounds;
};

/// Every trade with another rank gives each round an equal part.
Timetable make_timetable(const RedistributionPlan &plan, int rank, int ranks, Index rounds);

} // namespace fusion
