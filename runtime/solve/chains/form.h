// A system seen as lines that may be joined end to end. It needs neither the split nor the inputs.
//
//     A g + B phi = b      The unknowns g are *eliminated*, and phi are *kept*.
//     C g + D phi = r      Either kind may be absent.
//
// All unknowns have the axes of the *cells*, and any *line* axis, which is the only one that terms
// reach along. Those that are eliminated may also have *velocity* axes, which C sums over. D may
// sum along a cell's line, as a flux-surface mean does.
#pragma once

#include "lines/lanes.h"
#include "solve/system.h"

namespace fusion::solve::chains {

using lines::Batch;

/// All the terms by which one unknown's rows read another at one distance along the line.
struct Diagonal {
  int row, column;
  Index steps;
  /// Its weight is the sum of these products of inputs, each taken at the row's point.
  std::vector<std::vector<int>> products;
  /// A sum along the line is one diagonal that *spreads* it over the rows, and some that *gather*
  /// its terms at every point. All of them have the number of the first.
  enum Role : std::uint8_t { plain, spreads, gathers } role = plain;
  int sum = -1;
};

enum class Block : std::uint8_t { a, b, c, d };

class Form {
public:
  /// Throws a misfit.
  explicit Form(const System &system);

  bool is_kept(int unknown) const { return std::ranges::count(kept, unknown) > 0; }
  /// An unknown's place among those of its kind.
  Index place_of(int unknown) const;
  Block block_of(const Diagonal &diagonal) const;
  /// The unknown that has all the axes of a diagonal's weight.
  int carrier_of(const Diagonal &diagonal) const {
    return block_of(diagonal) == Block::c ? diagonal.column : diagonal.row;
  }
  int layout() const { return widest().layout; }
  /// A complex array with no memory, and an unknown's boxes on some rank but for all of the line.
  Array model_of(Domain &domain, int unknown, int rank) const;

  const System &system;
  std::vector<int> eliminated, kept;
  int line_axis = -1;
  Index line_points = 1; ///< The most that any unknown has.
  int twist = no_input;  ///< If there is one, it moves along the last axis of the cells.
  Batch cells, velocity;
  std::vector<Diagonal> diagonals; ///< Each unknown has a main one.

private:
  const Unknown &widest() const;
  void sort_unknowns();
  void sort_axes();
  void reach_along(int axis, const Term &term);
  void require_axes(std::span<const OperatorDim> dims, const std::string &owner) const;
  void follow(int row, std::span<const Term> terms, const std::vector<int> &factors,
              const std::vector<int> &summed, int sum);
  bool is_line_sum(int row, const Link &link) const;
  void add_line_sum(int row, const Term &term, std::vector<int> factors);
  void add(int row, const Term &term, Index steps, std::vector<int> factors,
           std::vector<int> summed, int sum);
  Diagonal &diagonal(int row, int column, Index steps, int sum = -1);

  int partner_axis = -1;
  Points line_location = Points::whole;
};

} // namespace fusion::solve::chains
