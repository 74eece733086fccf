// Elliptic operators on the unit square or cube, for tests of solvers.
#pragma once

#include "solve_support.h"

namespace fusion::solve {

using Position = std::array<double, 3>;
using Profile = std::function<double(const Position &)>;

struct Side {
  AxisKind kind;
  Index n;
  Rule low = Rule::none, high = low;
  Points points = Points::whole;
};

inline Side periodic(Index n) { return {AxisKind::periodic, n}; }
inline Side nodes(Index n, Rule rule = Rule::dirichlet) { return {AxisKind::nodes, n, rule}; }
inline Side cells(Index n, Rule rule = Rule::dirichlet) { return {AxisKind::cells, n, rule}; }

inline Profile uniform(double value) {
  return [value](const Position &) { return value; };
}

/// `scale * (-div(k grad u) + flow . grad u + reaction u)`, on axes named `x`, `y` and `z`. Past a
/// wall the conductivity is its mirror image.
struct Elliptic {
  std::vector<Side> sides;
  Profile conductivity = uniform(1);
  /// Further factors along each axis.
  std::array<Profile, 3> stretch = {uniform(1), uniform(1), uniform(1)};
  /// Multilinear elements, of 9 or 27 points, in place of differences.
  bool elements = false;
  /// Conductivity along the diagonal from (1, -1) to (-1, 1), which makes a hexagonal stencil.
  double diagonal = 0;
  std::array<Profile, 3> flow = {}; ///< Differenced upwind, unless `centred`.
  bool centred = false;
  Profile reaction = uniform(0), scale = uniform(1);
  /// Where this is not zero there is no row, or else the row `u = b`.
  Profile hole = {};
  bool identity_in_hole = false;
  Element element = Element::real;

  /// Declares and finishes a system.
  void build(TestSystem &test) const;
};

} // namespace fusion::solve
