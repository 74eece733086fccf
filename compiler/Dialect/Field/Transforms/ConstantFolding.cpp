#include "Dialect/Field/Transforms/ConstantFolding.h"

#include "Dialect/Field/Transforms/Support.h"

#include <cmath>
#include <complex>

namespace fusion::field {
namespace {

template <class Number>
Value foldComparison(FormulaBuilder &builder, MapKind kind, Number a, Number b) {
  // clang-format off
  switch (kind) {
  case MapKind::eq: return builder.boolean(a == b);
  case MapKind::ne: return builder.boolean(a != b);
  case MapKind::lt: return builder.boolean(a < b);
  case MapKind::le: return builder.boolean(a <= b);
  case MapKind::gt: return builder.boolean(a > b);
  case MapKind::ge: return builder.boolean(a >= b);
  default: return {};
  }
  // clang-format on
}

/// The wrapped power, and whether it wrapped.
std::pair<APInt, bool> power(const APInt &base, int64_t exponent) {
  bool overflows = false;
  APInt exact(64, 1);
  // Any base but 0, 1 and -1 overflows within 64 factors.
  for (int64_t i = 0; i < std::min<int64_t>(exponent, 64) && !overflows; ++i)
    exact = exact.smul_ov(base, overflows);
  return {llvm::APIntOps::pow(base, exponent), overflows};
}

/// Bools come as 0 and 1. A unary operation has `a == b`.
Value foldIntegers(FormulaBuilder &builder, MapKind kind, int64_t a, int64_t b) {
  const APInt left(64, a, /*isSigned=*/true);
  const APInt right(64, b, /*isSigned=*/true);
  auto wrapped = [&](const APInt &value) { return builder.integer(value.getSExtValue()); };
  bool overflows = false;
  auto quotient = [&] { return b == -1 ? -left : left.sfloordiv_ov(right, overflows); };
  int64_t ignored = 0;
  // clang-format off
  switch (kind) {
  case MapKind::add: return wrapped(left + right);
  case MapKind::sub: return wrapped(left - right);
  case MapKind::mul: return wrapped(left * right);
  case MapKind::neg: return wrapped(-left);
  case MapKind::abs: return wrapped(left.abs());
  case MapKind::sign: return builder.integer((a > 0) - (a < 0));
  case MapKind::min: return builder.integer(std::min(a, b));
  case MapKind::max: return builder.integer(std::max(a, b));
  case MapKind::floor_div: return b == 0 ? builder.integer(0) : wrapped(quotient());
  case MapKind::mod: return b == 0 ? builder.integer(0) : wrapped(left - quotient() * right);
  case MapKind::pow: return b < 0 ? Value() : wrapped(power(left, b).first);
  case MapKind::add_overflows: return builder.boolean(__builtin_add_overflow(a, b, &ignored));
  case MapKind::sub_overflows: return builder.boolean(__builtin_sub_overflow(a, b, &ignored));
  case MapKind::mul_overflows: return builder.boolean(__builtin_mul_overflow(a, b, &ignored));
  case MapKind::pow_overflows: return b < 0 ? Value() : builder.boolean(power(left, b).second);
  case MapKind::logical_and: return builder.boolean(a && b);
  case MapKind::logical_or: return builder.boolean(a || b);
  case MapKind::logical_not: return builder.boolean(!a);
  default: return foldComparison(builder, kind, a, b);
  }
  // clang-format on
}

Value foldReals(FormulaBuilder &builder, MapKind kind, double a, double b) {
  auto finite = [&](double value) {
    return std::isfinite(value) ? builder.number(value) : Value();
  };
  auto whole = [&](double value) {
    return std::abs(value) < 0x1p63 ? builder.integer(static_cast<int64_t>(value)) : Value();
  };
  // clang-format off
  switch (kind) {
  case MapKind::add: return finite(a + b);
  case MapKind::sub: return finite(a - b);
  case MapKind::mul: return finite(a * b);
  case MapKind::div: return finite(a / b);
  case MapKind::neg: return builder.number(-a);
  case MapKind::abs: return builder.number(std::abs(a));
  case MapKind::sqrt: return finite(std::sqrt(a));
  // Ties between zeros of opposite signs, and NaNs, are left to the runtime.
  case MapKind::min: return a < b || b < a ? builder.number(std::min(a, b)) : Value();
  case MapKind::max: return a < b || b < a ? builder.number(std::max(a, b)) : Value();
  case MapKind::floor: return whole(std::floor(a));
  case MapKind::ceil: return whole(std::ceil(a));
  case MapKind::round: return whole(std::round(a));
  default: return foldComparison(builder, kind, a, b);
  }
  // clang-format on
}

Value foldComplex(FormulaBuilder &builder, MapKind kind, std::complex<double> a,
                  std::complex<double> b) {
  auto constant = [&](std::complex<double> z) { return builder.complexNumber(z.real(), z.imag()); };
  // clang-format off
  switch (kind) {
  case MapKind::add: return constant(a + b);
  case MapKind::sub: return constant(a - b);
  case MapKind::neg: return constant(-a);
  case MapKind::conj: return constant(std::conj(a));
  case MapKind::real: return builder.number(a.real());
  case MapKind::imag: return builder.number(a.imag());
  default: return {};
  }
  // clang-format on
}

std::optional<std::complex<double>> constantComplex(Value value) {
  auto constant = value.getDefiningOp<complex::ConstantOp>();
  if (!constant)
    return std::nullopt;
  auto part = [&](unsigned i) {
    return cast<FloatAttr>(constant.getValue()[i]).getValueAsDouble();
  };
  return std::complex<double>(part(0), part(1));
}

} // namespace

Value foldMap(FormulaBuilder &builder, MapKind kind, ValueRange inputs, Type resultElement) {
  if (inputs.size() > 2)
    return {};
  if (kind == MapKind::convert) {
    std::optional<int64_t> value = constantInteger(inputs[0]);
    if (!value)
      return {};
    if (resultElement.isInteger(64))
      return builder.integer(*value);
    return builder.widen(builder.number(static_cast<double>(*value)), resultElement);
  }
  if (auto a = constantInteger(inputs.front()), b = constantInteger(inputs.back()); a && b)
    return foldIntegers(builder, kind, *a, *b);
  if (auto a = constantReal(inputs.front()), b = constantReal(inputs.back()); a && b)
    return foldReals(builder, kind, *a, *b);
  if (auto a = constantComplex(inputs.front()), b = constantComplex(inputs.back()); a && b)
    return foldComplex(builder, kind, *a, *b);
  return {};
}

} // namespace fusion::field
