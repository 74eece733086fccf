// The chains, or supercells, that a twist joins cells into. Each is a system of its own.
//
// A chain's *points* are those of its cells' lines, one after another.
#pragma once

#include "solve/chains/form.h"

#include <deque>

namespace fusion::solve::chains {

/// What chains of one length have in common.
struct Figure {
  /// The point that a diagonal reads. A sign of zero means that it reads nothing.
  struct Read {
    int point, sign;
  };
  /// Points of one cell whose positions are evenly spaced.
  struct Run {
    Index cell, first, count, position, step;
  };

  Index cells, points;
  bool is_cyclic;
  /// Of each point in a band matrix. A cycle is folded, as 0, n-1, 1, n-2, ...
  std::vector<int> positions;
  std::vector<Run> runs;
  std::vector<std::vector<Read>> reads; ///< By diagonal and point.
  Index lower = 0, upper = 0;           ///< Of the band of A.
};

struct Chain {
  Index first, step; ///< The number of its first cell, and the distance to the next.
  const Figure *figure;

  Index cell(Index place) const { return first + place * step; }
};

class Chains {
public:
  /// `twist` is that input, whole, if the form has one. Throws a misfit.
  Chains(Form form, std::span<const Array *const> inputs, const Array *twist);
  Chains(const Chains &) = delete;
  Chains &operator=(const Chains &) = delete;
  ~Chains() = default;

  /// Of its response matrix: for each kept unknown in turn, a row for each point.
  Index rows_of(const Chain &chain) const { return chain.figure->points * std::ssize(form.kept); }
  /// The indices of a cell along the axes of the cells.
  std::array<Index, max_rank> indices_of(Index cell) const;
  /// Such as `mode(ky) = 2 and mode(kx) = -3, -1, 1`. Empty if there is only one.
  std::string describe(const Chain &chain) const;

  const Form form;
  std::vector<Chain> all;
  std::vector<bool> is_complex; ///< For each diagonal.

private:
  void join_cells(const Array &twist);
  const Figure *figure_of(Index cells, bool is_cyclic);
  Figure::Read read_of(const Figure &figure, const Diagonal &diagonal, Index point) const;

  std::deque<Figure> figures;
};

} // namespace fusion::solve::chains
