// What a process grid would cost a layout, in work and in transposes.
#pragma once

#include "core/splits.h"

#include <set>

namespace fusion {

/// The arrays of one layout. `parts` has an entry for each of its axes; 0 is one not yet chosen.
class Load {
public:
  /// A layout with no arrays is taken to hold one over all its axes.
  Load(std::span<const Axis> axes, const Layout &layout, int number, const Workload &workload);

  /// Whether some large array is divided by splitting this axis, rather than copied.
  bool divides(std::size_t position) const { return dividing[position]; }
  /// Of the largest array.
  double largest_bytes() const { return largest; }
  /// Of all the arrays, on all ranks.
  double total_bytes() const;
  /// The bytes on the fullest rank, or a lower bound if `left` ranks remain to be dealt out.
  double on_fullest(std::span<const int> parts, int left, bool with_margins) const;
  /// From now on, the axes of a mosaic are divided as its parts are.
  void tile(const Layout &layout, const Mosaic &mosaic);

private:
  /// Arrays that can be split along the same axes.
  struct Group {
    std::vector<std::size_t> positions;
    double bytes; ///< At one point of those axes.
  };

  std::vector<Index> sizes, margins;
  /// The distinct shapes of a mosaic's parts: a width at each of its positions, and elsewhere 0.
  std::set<std::vector<Index>> tiles;
  std::vector<Group> groups;
  std::vector<bool> dividing;
  double largest = 0;
};

/// How many times a move must deal its data out anew; each counts a little more, the more ranks
/// take part. A layout with no grid yet is taken to suit, along the axes that it has.
double transposes(const Move &move, std::span<const Layout> layouts, const Grids &grids);

} // namespace fusion
