// How a system's points become the rows of band matrices. It needs neither the split nor the
// inputs.
//
// Each point of the *batch* has a system of its own. Its rows come in *blocks*, one for each point
// of the *line*, and a block has a *slot* for each point of each unknown along the other coupled
// axes. A periodic line is folded, as 0, n-1, 1, n-2, ..., which brings its corners into the band.
#pragma once

#include "solve/banded/band.h"
#include "solve/system.h"

#include <map>

namespace fusion::solve::banded {

constexpr Index largest_block = 256;

/// Points of the line whose blocks are evenly spaced, and whose reads are alike.
struct Stretch {
  Index first, count;
  Index block, step; ///< That of the first point, and the blocks from one to the next.
  Index distance;    ///< From a point's block to the one that it reads.
  double sign;
};

/// One unknown's part of a block.
struct Member {
  std::vector<int> dims;  ///< Its dimensions along the block's axes.
  Batch points;           ///< Its points along those, inside the walls.
  std::vector<int> slots; ///< Of each of them.
  Interval line;          ///< Its points along the line, inside the walls.
  std::vector<Stretch> stretches;
  /// The axes of the batch along which it has a wall where another unknown has rows.
  std::vector<int> own_walls;
};

/// Where a term that reads an unknown lands in a block.
struct Landing {
  int slot;
  double sign;
};

class Arrangement {
public:
  /// If `transformed`, circulant axes join the batch, and their indices stand for modes. Throws a
  /// misfit.
  Arrangement(const System &system, bool transformed);

  bool is_modal(int axis) const { return std::ranges::count(modal_axes, axis) > 0; }
  /// The signed mode at index 0 of a modal axis.
  Index lowest_mode(int axis) const;
  Index rows() const { return blocks * block_size; }
  /// Whether some rows stand for no point, as where unknowns are staggered.
  bool has_gaps() const;

  /// `point` has an index for each axis of the run. Nothing if the read gives zero.
  std::optional<Landing> landing(const Term &term, const Index *point) const;
  /// Covers the points of an unknown's line at which a term of its rows reads something.
  const std::vector<Stretch> &stretches(int unknown, const Term &term) const;

  const System &system;
  int line_axis = -1;
  std::vector<int> modal_axes;
  int halved_axis = -1; ///< The modal axis that has no negative modes, in a real system.
  Batch whole;          ///< All the points and modes of the batch.
  Batch solved;         ///< Those at which some unknown is not on a wall.
  std::vector<Member> members;
  Index blocks = 1, block_size = 0;
  Index lower = 0, upper = 0; ///< The diagonals on each side of the main one.

private:
  using Read = std::tuple<int, int, Index>; ///< The reader, the source, and the line's offset.

  void sort_axes(bool transformed);
  void add_member(const Unknown &unknown);
  void number_slots();
  void refuse_large_blocks() const;
  void refuse_filters(const std::vector<Term> &terms) const;
  bool is_in_block(int axis) const { return axis != line_axis && whole.dim_along(axis) < 0; }
  /// Whether a link moves along an axis of the block.
  bool mixes_slots(const Link &link) const;

  Index block_of(Index index) const;
  Read read_of(int unknown, const Term &term) const;
  std::vector<Stretch> find_stretches(const Read &read) const;
  /// Widens the band for terms that the rows of an unknown reach.
  void admit(int unknown, const std::vector<Term> &terms, bool mixed);
  /// The slots from a row to the columns that a term may read.
  Interval slot_distances(int unknown, const Term &term, bool mixed) const;

  Interval extent{0, 1}; ///< The points of the line that any unknown has inside its walls.
  std::map<Read, std::vector<Stretch>> reads;
};

/// Sets the indices of a batch's axes in a point that has one for each axis of the run.
void place(const Batch &batch, Index number, Index *point);

} // namespace fusion::solve::banded
