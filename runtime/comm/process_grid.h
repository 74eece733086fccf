// Ranks, arranged along the axes that a layout splits.
#pragma once

#include "comm/communicator.h"
#include "core/splits.h"

#include <map>

namespace fusion {

/// A rank's place along one axis of a grid. All the axes of a mosaic have the same.
struct Cut {
  int parts = 1, part = 0;
  int stride = 0;                 ///< The difference in rank between one part and the next.
  const Interval *tile = nullptr; ///< In a mosaic, the part's slots. Otherwise shares are even.

  bool operator==(const Cut &) const = default;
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

/// The ranks that put an array together along some axes of a mosaic.
struct Cluster {
  Box block;                ///< As `Mosaic::block_of` gives it.
  std::vector<int> members; ///< Rising.
};

/// Ranks are numbered with any mosaic slowest, and the last axis fastest.
class ProcessGrid {
public:
  struct Side {
    int axis; ///< A mosaic's first axis stands for all of them.
    int parts, stride;

    int part_of(int rank) const { return rank / stride % parts; }
  };

  /// `grid` has a part for each rank; or there are no axes, and nothing is split.
  ProcessGrid(std::shared_ptr<Communicator> ranks, std::span<const int> axes, const Grid &grid);

  Communicator &communicator() const { return *ranks; }
  /// Only those with more than one part.
  std::span<const Side> sides() const { return split_sides; }
  const Mosaic *mosaic() const { return tiles.get(); }
  /// Whether any of some axes is in the mosaic.
  bool is_tiled(std::span<const int> axes) const { return tiles && tiles->mask_of(axes) != 0; }

  Cut along(int axis) const { return along(axis, ranks->rank()); }
  Cut along(int axis, int rank) const;
  Cut along(const Dim &dim) const { return along(dim, ranks->rank()); }
  Cut along(const Dim &dim, int rank) const { return dim.unsplit ? Cut() : along(dim.axis, rank); }

  /// The size of a group: the ranks that differ only along `axes`. It spans any mosaic that has one
  /// of them.
  int group_size(std::span<const int> axes) const;
  int first_of_group(std::span<const int> axes, int rank) const;
  /// This rank's group, or null if it has no others. The first call for a set of axes is
  /// collective.
  ProcessGrid *group(std::span<const int> axes);

  /// Of something that is split only along `axes`, two ranks that give true hold the same points,
  /// or have none in common. Together they hold all. Only in a mosaic does any rank give false.
  bool is_source(std::span<const int> axes, int rank) const;
  /// Of the ranks that hold copies of such a thing, this picks one.
  bool leads(std::span<const int> axes) const;

  /// The part of a rank's group along `merged` that has the same block of the mosaic along `kept`.
  Cluster cluster_of(std::span<const int> merged, std::span<const int> kept, int rank) const;
  struct Company {
    Cluster cluster;
    Communicator ranks;
  };
  /// That of this rank. The first call for two sets of axes is collective.
  Company &company(std::span<const int> merged, std::span<const int> kept);

private:
  bool is_along(const Side &side, std::span<const int> axes) const;
  /// A bit for each side.
  std::uint32_t key_of(std::span<const int> axes) const;

  std::shared_ptr<Communicator> ranks;
  std::shared_ptr<const Mosaic> tiles;
  std::vector<Side> split_sides;
  std::map<std::uint32_t, std::unique_ptr<ProcessGrid>> groups;
  std::map<std::pair<std::uint32_t, unsigned>, std::unique_ptr<Company>> companies;
};

} // namespace fusion
