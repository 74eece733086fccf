// The cycles that may serve one operator, from the quickest to the most robust.
#pragma once

#include "solve/multigrid/level.h"

#include <optional>

namespace fusion::solve::multigrid {

/// A cycle, and what its results are to be multiplied by.
struct Inverse {
  Cycle &cycle;
  double factor;
};

/// There are three: point smoothing; the same, ending in a large factorisation; and slice smoothing
/// that does. For an operator that defeats point smoothing there are two, both by slices. Each but
/// the first is made when it is first needed. Calls are collective.
class Inverses {
public:
  /// The operator must last. The design has the ample budget, and the factor for point smoothing.
  void start(const Stencil<double> &op, const Design &design);

  int count() const { return by_points ? 3 : 2; }
  Inverse operator[](int number);

private:
  std::unique_ptr<Cycle> make(int number);
  bool smooths_points(int number) const { return by_points && number < 2; }

  const Stencil<double> *op = nullptr;
  std::optional<Design> design;
  bool flows = false, by_points = false;
  std::unique_ptr<Cycle> cycles[3];
};

} // namespace fusion::solve::multigrid
