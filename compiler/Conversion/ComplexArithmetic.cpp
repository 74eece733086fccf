#include "Conversion/ComplexArithmetic.h"

namespace fusion {
namespace {

/// A null part is zero.
struct Pair {
  Value re, im;
};

class PairBuilder {
public:
  PairBuilder(ImplicitLocOpBuilder &builder, bool dropZeros) : b(builder), dropZeros(dropZeros) {}

  Pair split(Value number) {
    auto part = [&](bool imaginary) {
      Value value = partOf(b, number, imaginary);
      return dropZeros && matchPattern(value, m_AnyZeroFloat()) ? Value() : value;
    };
    return {part(false), part(true)};
  }

  Value join(Pair z) {
    return complex::CreateOp::create(b, ComplexType::get(b.getF64Type()), real(z.re), real(z.im));
  }

  Value real(Value x) { return x ? x : constant(0); }
  Value neg(Value x) { return x ? arith::NegFOp::create(b, x) : Value(); }
  Value mul(Value x, Value y) { return x && y ? arith::MulFOp::create(b, x, y) : Value(); }
  Value div(Value x, Value y) { return arith::DivFOp::create(b, real(x), real(y)); }

  Value add(Value x, Value y) {
    if (x && y)
      return arith::AddFOp::create(b, x, y);
    return x ? x : y;
  }

  Value sub(Value x, Value y) {
    if (x && y)
      return arith::SubFOp::create(b, x, y);
    return x ? x : neg(y);
  }

  Value select(Value condition, Value x, Value y) {
    return x || y ? arith::SelectOp::create(b, condition, real(x), real(y)) : Value();
  }

  Value compare(arith::CmpFPredicate predicate, Value x, Value y) {
    return arith::CmpFOp::create(b, predicate, real(x), real(y));
  }

  Pair multiply(Pair x, Pair y) {
    return {sub(mul(x.re, y.re), mul(x.im, y.im)), add(mul(x.re, y.im), mul(x.im, y.re))};
  }

  /// Smith's method, which does not overflow on the way, with selects for its two cases.
  Pair divide(Pair x, Pair y) {
    if (!y.im)
      return {div(x.re, y.re), div(x.im, y.re)};
    auto magnitude = [&](Value part) -> Value { return math::AbsFOp::create(b, real(part)); };
    Value wide = compare(arith::CmpFPredicate::OGE, magnitude(y.re), magnitude(y.im));
    Value large = select(wide, y.re, y.im), small = select(wide, y.im, y.re);
    // A zero divisor gives infinite parts, as a real one does.
    Value isZero = compare(arith::CmpFPredicate::OEQ, large, nullptr);
    Value ratio = select(isZero, nullptr, div(small, large));
    Value scale = div(constant(1), add(large, mul(small, ratio)));
    Value reScaled = mul(x.re, ratio), imScaled = mul(x.im, ratio);
    return {mul(select(wide, add(x.re, imScaled), add(reScaled, x.im)), scale),
            mul(select(wide, sub(x.im, reScaled), sub(imScaled, x.re)), scale)};
  }

private:
  Value constant(double value) { return arith::ConstantOp::create(b, b.getF64FloatAttr(value)); }

  ImplicitLocOpBuilder &b;
  bool dropZeros;
};

} // namespace

Value partOf(ImplicitLocOpBuilder &builder, Value number, bool imaginary) {
  if (auto made = number.getDefiningOp<complex::CreateOp>())
    return imaginary ? made.getImaginary() : made.getReal();
  if (auto constant = number.getDefiningOp<complex::ConstantOp>())
    return arith::ConstantOp::create(builder, cast<FloatAttr>(constant.getValue()[imaginary]));
  if (imaginary)
    return complex::ImOp::create(builder, number);
  return complex::ReOp::create(builder, number);
}

Value lowerComplex(ImplicitLocOpBuilder &builder, field::MapKind kind, ValueRange inputs,
                   bool dropZeros) {
  using enum field::MapKind;
  using enum arith::CmpFPredicate;
  PairBuilder p(builder, dropZeros);
  Pair x = p.split(inputs[kind == select ? 1 : 0]), y = p.split(inputs.back());
  // clang-format off
  switch (kind) {
  case add: return p.join({p.add(x.re, y.re), p.add(x.im, y.im)});
  case sub: return p.join({p.sub(x.re, y.re), p.sub(x.im, y.im)});
  case mul: return p.join(p.multiply(x, y));
  case div: return p.join(p.divide(x, y));
  case neg: return p.join({p.neg(x.re), p.neg(x.im)});
  case conj: return p.join({x.re, p.neg(x.im)});
  case real: return p.real(x.re);
  case imag: return p.real(x.im);
  case select: return p.join({p.select(inputs[0], x.re, y.re), p.select(inputs[0], x.im, y.im)});
  case eq:
    return arith::AndIOp::create(builder, p.compare(OEQ, x.re, y.re), p.compare(OEQ, x.im, y.im));
  case ne:
    return arith::OrIOp::create(builder, p.compare(UNE, x.re, y.re), p.compare(UNE, x.im, y.im));
  default: return {};
  }
  // clang-format on
}

} // namespace fusion
