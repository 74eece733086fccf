// Gauss quadrature rules.
#pragma once

#include "fusion/context.h"

#include <vector>

namespace fusion {

/// Ascending nodes, and weights with the weight function divided out.
struct Quadrature {
  std::vector<double> nodes, weights;
};

/// The rule of `n` points for a Gauss kind of axis. Legendre's is on [-1, 1].
Quadrature gauss_rule(AxisKind kind, Index n);

} // namespace fusion
