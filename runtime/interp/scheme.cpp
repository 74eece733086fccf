#include "interp/scheme.h"

#include <cmath>
#include <span>

namespace fusion::interp {
namespace {

/// A uniform spline's values are its coefficients times a polynomial in the shift. These are that
/// polynomial's roots inside the unit circle.
std::span<const double> poles_of(int degree) {
  static const double cubic[] = {std::sqrt(3.0) - 2};
  // With w = z + 1/z, the quintic's is w^2 + 26 w + 64.
  const auto inside = [](double w) { return 2 / (w - std::sqrt(w * w - 4)); };
  static const double quintic[] = {inside(-13 + std::sqrt(105.0)), inside(-13 - std::sqrt(105.0))};
  return degree == 3 ? std::span<const double>(cubic) : quintic;
}

/// Solves `y[i] = gain x[i] + pole y[i-1]` round a ring, in place.
void recur_round(Row line, Index n, double pole, double gain) {
  double sum = 0, power = 1;
  for (Index back = 0; back < n && std::abs(power) > 1e-20; ++back, power *= pole)
    sum += power * line.at<double>(back == 0 ? 0 : n - back);
  double last = line.at<double>(0) = gain * sum / (1 - power);
  for (Index i = 1; i < n; ++i)
    last = line.at<double>(i) = gain * line.at<double>(i) + pole * last;
}

} // namespace

Scheme::Scheme(Interpolant interpolant, int degree, Index points, bool wraps)
    : degree(degree), n(points), wraps(wraps),
      spline(interpolant == Interpolant::spline && degree > 1) {
  if (spline && !wraps)
    factor();
}

/// Not-a-knot: each end is a knot `degree + 1` times, and the points next to it are none.
double Scheme::knot(Index number) const {
  const Index point = number - (degree + 1) / 2;
  return static_cast<double>(wraps ? point : number <= degree ? 0 : number >= n ? n - 1 : point);
}

Index Scheme::first_tap(double position) const {
  const Index first = static_cast<Index>(position) - degree / 2;
  return wraps ? first : std::clamp<Index>(first, 0, n - 1 - degree);
}

/// By the recurrence of Cox and de Boor.
void Scheme::spline_weights(double position, Index first, double *weights) const {
  const Index span = first + degree;
  weights[0] = 1;
  for (int order = 1; order <= degree; ++order) {
    double carried = 0;
    for (int j = 0; j < order; ++j) {
      const double low = knot(span + 1 + j - order), high = knot(span + 1 + j);
      const double part = weights[j] / (high - low);
      weights[j] = carried + (high - position) * part;
      carried = (position - low) * part;
    }
    weights[order] = carried;
  }
}

void Scheme::lagrange_weights(double position, double *weights) const {
  for (int j = 0; j <= degree; ++j) {
    double above = 1, below = 1;
    for (int k = 0; k <= degree; ++k)
      if (k != j) {
        above *= position - k;
        below *= j - k;
      }
    weights[j] = above / below;
  }
}

Taps Scheme::at(double position) const {
  const auto count = static_cast<double>(n);
  if (!wraps) {
    position = std::clamp(position, 0.0, count - 1);
  } else if (position < 0 || position >= count) {
    position = std::fmod(position, count);
    position += position < 0 ? count : 0;
  }
  Taps taps{};
  if (std::isnan(position)) {
    std::ranges::fill(taps.weights, position);
    return taps;
  }
  const Index first = first_tap(position);
  if (spline)
    spline_weights(position, first, taps.weights);
  else
    lagrange_weights(position - static_cast<double>(first), taps.weights);
  Index index = (first % n + n) % n;
  for (int j = 0; j <= degree; ++j, index = index + 1 == n ? 0 : index + 1)
    taps.indices[j] = index;
  return taps;
}

/// The matrix is totally positive, so it needs no pivoting.
void Scheme::factor() {
  factors.resize(n * (2 * degree + 1));
  for (Index row = 0; row < n; ++row) {
    const Taps taps = at(static_cast<double>(row));
    for (int j = 0; j <= degree; ++j)
      factors[entry(row, taps.indices[j])] = taps.weights[j];
  }
  for (Index k = 0; k < n; ++k) {
    const double inverse = factors[entry(k, k)] = 1 / factors[entry(k, k)];
    const Index end = std::min(n, k + degree + 1);
    for (Index row = k + 1; row < end; ++row) {
      const double multiple = factors[entry(row, k)] *= inverse;
      for (Index column = k + 1; column < end; ++column)
        factors[entry(row, column)] -= multiple * factors[entry(k, column)];
    }
  }
}

void Scheme::fit_periodic(Row line) const {
  const Row reversed = {line.start + (n - 1) * line.stride, -line.stride};
  for (const double pole : poles_of(degree)) {
    recur_round(line, n, pole, 1 - pole);
    recur_round(reversed, n, pole, 1 - pole);
  }
}

void Scheme::fit(Row line) const {
  if (wraps)
    return fit_periodic(line);
  for (Index row = 1; row < n; ++row) {
    double value = line.at<double>(row);
    for (Index column = std::max<Index>(0, row - degree); column < row; ++column)
      value -= factors[entry(row, column)] * line.at<double>(column);
    line.at<double>(row) = value;
  }
  for (Index row = n - 1; row >= 0; --row) {
    double value = line.at<double>(row);
    for (Index column = std::min(n - 1, row + degree); column > row; --column)
      value -= factors[entry(row, column)] * line.at<double>(column);
    line.at<double>(row) = value * factors[entry(row, row)];
  }
}

} // namespace fusion::interp
