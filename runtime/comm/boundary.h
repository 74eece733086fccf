// Applies boundary rules to boxes of an array.
#pragma once

#include "comm/domain.h"
#include "comm/halo_route.h"
#include "core/strided.h"

namespace fusion {

/// An array, and the values of its rules, which are only lent.
struct Bounded {
  const Array &array;
  Givens givens;
};

/// The rules of arrays of one geometry.
class Boundary {
public:
  Boundary(const Domain &domain, const Array &array, std::span<const HaloDim> dims, Site site);

  /// Writes those points of a box that lie on Dirichlet walls of `first_dim` and later dimensions.
  void write_walls(const Bounded &target, const Box &box, int first_dim) const;
  /// Fills a box that is one ghost thick along `dim`. `image` holds the point that it comes from.
  void write_ghosts(const Bounded &target, const Box &box, int dim, std::span<const RuleUse> rules,
                    View image) const;

private:
  struct Wall {
    int dim, side;
    Index index;
  };

  const Array &given(const Bounded &target, int dim, int side) const {
    return *target.givens.begin()[first_given[dim] + side];
  }
  void check_reach(const Bounded &target, int dim, const RuleUse &use) const;

  const Domain &domain;
  Site site;
  std::vector<Wall> walls;
  int first_given[max_rank] = {};
};

} // namespace fusion
