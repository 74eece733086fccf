// The nodes are the eigenvalues of the Jacobi matrix (Golub and Welsch, 1969), found by bisection.
// Each weight is the Christoffel function at its node.
#include "core/quadrature.h"

#include <cmath>
#include <numbers>

namespace fusion {
namespace {

/// The orthonormal polynomials obey `x p[k] = beside[k+1] p[k+1] + diagonal[k] p[k] + beside[k]
/// p[k-1]`.
struct JacobiMatrix {
  std::vector<double> diagonal, beside;

  JacobiMatrix(AxisKind kind, Index n) : diagonal(n), beside(n) {
    for (Index row = 0; row < n; ++row) {
      const auto k = static_cast<double>(row);
      if (kind == AxisKind::gauss_laguerre) {
        diagonal[row] = 2 * k + 1;
        beside[row] = k;
      } else if (row > 0) {
        beside[row] =
            kind == AxisKind::gauss_hermite ? std::sqrt(k / 2) : k / std::sqrt(4 * k * k - 1);
      }
    }
  }

  /// Sturm's count. A zero pivot gives an infinite next one, which counts correctly.
  Index eigenvalues_below(double x) const {
    Index count = 0;
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size(); ++k) {
      pivot = diagonal[k] - x - beside[k] * beside[k] / pivot;
      count += pivot < 0;
    }
    return count;
  }

  /// Every eigenvalue that is asked for is positive, and above `low`.
  double eigenvalue(Index number, double low) const {
    double high = 4 * static_cast<double>(diagonal.size()) + 2;
    for (;;) {
      const double middle = (low + high) / 2;
      if (middle == low || middle == high)
        return low;
      (eigenvalues_below(middle) > number ? high : low) = middle;
    }
  }

  /// The logarithm of the sum of `(p[k](x) / p[0])^2`, which itself may overflow.
  double log_of_squares(double x) const {
    constexpr double large = 0x1p100;
    double previous = 0, current = 1, sum = 1, log_scale = 0;
    for (std::size_t k = 0; k + 1 < diagonal.size(); ++k) {
      const double next = ((x - diagonal[k]) * current - beside[k] * previous) / beside[k + 1];
      previous = current;
      current = next;
      sum += current * current;
      if (std::abs(current) > large) {
        previous /= large;
        current /= large;
        sum /= large * large;
        log_scale += 2 * std::log(large);
      }
    }
    return std::log(sum) + log_scale;
  }
};

double weight_at(AxisKind kind, const JacobiMatrix &matrix, double x) {
  const double log_sum = matrix.log_of_squares(x);
  if (kind == AxisKind::gauss_laguerre)
    return std::exp(x - log_sum);
  if (kind == AxisKind::gauss_hermite)
    return std::sqrt(std::numbers::pi) * std::exp(x * x - log_sum);
  return 2 * std::exp(-log_sum);
}

} // namespace

Quadrature gauss_rule(AxisKind kind, Index n) {
  const JacobiMatrix matrix(kind, n);
  const bool symmetric = kind != AxisKind::gauss_laguerre;
  Quadrature rule{std::vector<double>(n), std::vector<double>(n)};
  double x = 0;
  for (Index i = symmetric ? n / 2 : 0; i < n; ++i) {
    const Index mirror = symmetric ? n - 1 - i : i;
    if (!symmetric || mirror != i)
      x = matrix.eigenvalue(i, x);
    rule.nodes[mirror] = -x;
    rule.nodes[i] = x;
    rule.weights[i] = rule.weights[mirror] = weight_at(kind, matrix, x);
  }
  return rule;
}

} // namespace fusion
