// Which points some picks read, on any rank whose shares of the indices this process holds. It
// needs no MPI.
#pragma once

#include "comm/domain.h"
#include "fusion/fetch.h"

#include <algorithm>

namespace fusion {

class Picks {
public:
  /// As for a `Fetch`.
  Picks(const Array &target, const Array &source, Items<int> axes, Items<PickIndex> indices);

  /// Whether some rank lacks part of a picked axis.
  bool cross_ranks(Domain &domain) const;
  /// The part of its target that a rank has in its own source.
  Box held(Domain &domain, int rank) const;
  /// Disjoint boxes of what else it reads; or nothing, if a whole gather would be quicker.
  std::optional<std::vector<Box>> wanted(Domain &domain, int rank) const;

  struct Table {
    const Array *array;
    std::vector<IndexReach> reaches;
  };
  const Array &target, &source;
  std::vector<Table> tables;

private:
  bool is_picked(int dim) const { return std::ranges::count(picked, dim) > 0; }
  std::map<int, Interval> points_of(Domain &domain, int rank, std::span<const Table> pick,
                                    const Box &window) const;
  void list_reads(Domain &domain, int rank, std::span<const Table> pick, const Box &window,
                  std::vector<Index> &numbers) const;
  Box box_of(Index number, const Box &window) const;

  std::vector<int> picked; ///< The dimension that each of a pick's indices is along.
  /// Those dimensions, and the others that an index varies along. The rest are read whole.
  std::vector<int> addressed;
};

} // namespace fusion
