#include "fusion/math.h"

#include <cmath>
#include <complex>
#include <numbers>

namespace fusion::math {
namespace {

using Standard = std::complex<double>;

Standard standard(Complex z) { return {z.re, z.im}; }
Complex plain(Standard z) { return {z.real(), z.imag()}; }

/// Where the asymptotic series of I0 takes over: its smallest term is then below rounding.
constexpr double large_argument = 25;

/// Sums a series of positive terms from 1, given the ratio of term `k` to the one before.
template <class Ratio>
double series(Ratio ratio) {
  double sum = 1, term = 1;
  for (double k = 1; term > 0x1p-56 * sum; k += 1) {
    term *= ratio(k);
    sum += term;
  }
  return sum;
}

template <class Number, class Multiply>
Number repeated_product(Number base, Index count, Multiply multiply) {
  Number product = 1;
  for (; count > 0; count /= 2, base = multiply(base, base))
    if (count % 2 == 1)
      product = multiply(product, base);
  return product;
}

} // namespace

Index pow(Index base, Index exponent) { return repeated_product(base, exponent, mul<Index>); }

bool pow_overflows(Index base, Index exponent) {
  // Any base but 0, 1 and -1 overflows within 64 factors.
  Index product = 1;
  for (Index i = 0; i < exponent && i < 64; ++i)
    if (__builtin_mul_overflow(product, base, &product))
      return true;
  return false;
}

double mod(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0)
    return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

double j0(double x) { return ::j0(x); }
double j1(double x) { return ::j1(x); }

// Abramowitz and Stegun, 9.6.12 and 9.7.1.
double i0(double x) {
  if (std::abs(x) > large_argument)
    return i0e(x) * std::exp(std::abs(x));
  return series([&](double k) { return x * x / (4 * k * k); });
}

double i0e(double x) {
  x = std::abs(x);
  if (x > large_argument)
    return series([&](double k) { return (2 * k - 1) * (2 * k - 1) / (8 * k * x); }) /
           std::sqrt(2 * std::numbers::pi * x);
  return i0(x) * std::exp(-x);
}

Complex sin(Complex z) { return plain(std::sin(standard(z))); }
Complex cos(Complex z) { return plain(std::cos(standard(z))); }
Complex tan(Complex z) { return plain(std::tan(standard(z))); }
Complex asin(Complex z) { return plain(std::asin(standard(z))); }
Complex acos(Complex z) { return plain(std::acos(standard(z))); }
Complex atan(Complex z) { return plain(std::atan(standard(z))); }
Complex sinh(Complex z) { return plain(std::sinh(standard(z))); }
Complex cosh(Complex z) { return plain(std::cosh(standard(z))); }
Complex tanh(Complex z) { return plain(std::tanh(standard(z))); }
Complex exp(Complex z) { return plain(std::exp(standard(z))); }
Complex log(Complex z) { return plain(std::log(standard(z))); }
Complex log10(Complex z) { return plain(std::log10(standard(z))); }
Complex sqrt(Complex z) { return plain(std::sqrt(standard(z))); }

Complex pow(Complex base, Complex exponent) {
  if (exponent.re == 0 && exponent.im == 0)
    return {1, 0};
  if (base.re == 0 && base.im == 0)
    return exponent.re > 0 ? Complex{0, 0} : Complex{not_a_number, not_a_number};
  // A small whole power is exact where it can be: (1i)^2 has no imaginary part.
  if (exponent.im == 0 && std::abs(exponent.re) < 100 && exponent.re == std::trunc(exponent.re)) {
    const Standard power = repeated_product(standard(base), to_int(std::abs(exponent.re)),
                                            [](Standard a, Standard b) { return a * b; });
    return plain(exponent.re < 0 ? 1.0 / power : power);
  }
  return plain(std::pow(standard(base), standard(exponent)));
}

} // namespace fusion::math
