// Ranks, arranged along the axes that a layout splits.
#pragma once

#include "comm/communicator.h"
#include "fusion/array.h"

#include <map>

namespace fusion {

/// A rank's place along one axis of a grid.
struct Cut {
  int parts = 1, part = 0;
  int stride = 0; ///< The difference in rank between one part and the next.
};

/// Ranks are numbered with the last axis fastest.
class ProcessGrid {
public:
  /// The product of `parts` is the number of ranks; or there are no axes, and nothing is split.
  ProcessGrid(std::shared_ptr<Communicator> ranks, std::span<const int> axes,
              std::span<const int> parts);

  Communicator &communicator() const { return *ranks; }
  Cut along(int axis) const { return along(axis, ranks->rank()); }
  Cut along(int axis, int rank) const;
  Cut along(const Dim &dim) const { return along(dim, ranks->rank()); }
  Cut along(const Dim &dim, int rank) const { return dim.unsplit ? Cut() : along(dim.axis, rank); }

  /// Whether this rank is in the one group along `axes` that has rank 0. Of the ranks that hold
  /// copies of something which is split only along those axes, this picks one.
  bool leads(std::span<const int> axes) const;
  /// The ranks that differ from this one only along `axes`, or null if there are no others. The
  /// first call for a set of axes is collective.
  ProcessGrid *group(std::span<const int> axes);

private:
  struct Side {
    int axis, parts, stride;
  };

  /// The first rank of this one's group.
  int first_of_group(std::span<const int> axes) const;

  std::shared_ptr<Communicator> ranks;
  std::vector<Side> sides; ///< Only those with more than one part.
  std::map<std::uint32_t, std::unique_ptr<ProcessGrid>> groups; ///< By a bit for each side.
};

/// Axes without the allocation of a vector.
class AxisList {
public:
  void add(int axis) { axes[count++] = axis; }
  operator std::span<const int>() const { return {axes, count}; }

private:
  int axes[max_rank] = {};
  std::size_t count = 0;
};

} // namespace fusion
