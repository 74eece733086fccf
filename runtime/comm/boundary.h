// Applies boundary rules to boxes of an array.
#pragma once

#include "comm/domain.h"
#include "comm/halo_route.h"
#include "core/strided.h"

namespace fusion {

/// The rules of arrays of one geometry.
class Boundary {
public:
  Boundary(const Domain &domain, const Array &array, std::span<const HaloDim> dims, Site site);

  /// Names the array and the rules' values for the calls that follow.
  void bind(const Array &array, Givens givens);

  /// Writes those points of a box that lie on Dirichlet walls of `first_dim` and later dimensions.
  void write_walls(const Box &box, int first_dim) const;
  /// Fills a box that is one ghost thick along `dim`. `image` holds the point that it comes from.
  void write_ghosts(const Box &box, int dim, std::span<const RuleUse> rules, View image) const;

private:
  struct Wall {
    int dim, side;
    Index index;
  };

  View given(int dim, int side) const { return {*givens[first_given[dim] + side], *array}; }
  void check_reach(int dim, const RuleUse &use) const;

  const Domain &domain;
  Site site;
  std::vector<Wall> walls;
  int first_given[max_rank] = {};
  const Array *array = nullptr;
  const Array *givens[2 * max_rank] = {};
};

} // namespace fusion
