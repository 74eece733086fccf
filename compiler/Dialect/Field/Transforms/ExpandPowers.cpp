// Turns powers with constant exponents into multiplications.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Sensitivity.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_EXPANDPOWERS
#include "Dialect/Field/Passes.h.inc"

namespace {

/// Each multiplication rounds, so the error grows with the exponent.
constexpr double largestRealExponent = 16;

/// By repeated squaring. The exponent is at least 1.
Value multiplyOut(FormulaBuilder &builder, Value base, uint64_t exponent) {
  Value product = base;
  for (unsigned bit = llvm::Log2_64(exponent); bit-- > 0;) {
    product = builder.map(MapKind::mul, {product, product});
    if ((exponent >> bit) & 1)
      product = builder.map(MapKind::mul, {product, base});
  }
  return product;
}

Value expandIntPower(FormulaBuilder &builder, Value base, Value exponent) {
  std::optional<int64_t> count = constantInteger(exponent);
  if (!count || *count < 0)
    return {};
  return *count == 0 ? builder.integer(1) : multiplyOut(builder, base, *count);
}

/// `keepBits` allows only the forms that round once, as `pow` does.
Value expandPower(FormulaBuilder &builder, Value base, Value exponent, bool keepBits) {
  if (MapOp convert = mapOfKind(exponent, MapKind::convert))
    exponent = convert.getInputs()[0];
  std::optional<double> value = constantReal(exponent);
  if (!value || !(std::abs(*value) <= largestRealExponent))
    return {};
  Type element = elementOf(base);
  if (keepBits && !llvm::is_contained({-1.0, 0.0, 0.5, 1.0, 2.0}, *value))
    return {};

  double size = std::abs(*value);
  auto one = [&] { return builder.widen(builder.number(1), element); };
  Value power;
  if (size == 0)
    return one();
  if (size == std::floor(size))
    power = multiplyOut(builder, base, static_cast<uint64_t>(size));
  else if (element.isF64() && size == 0.5)
    power = builder.map(MapKind::sqrt, base);
  else if (element.isF64() && size == 1.5)
    power = builder.map(MapKind::mul, {base, builder.map(MapKind::sqrt, base)});
  return power && *value < 0 ? builder.map(MapKind::div, {one(), power}) : power;
}

struct ExpandPowers : impl::ExpandPowersBase<ExpandPowers> {
  void runOnOperation() override {
    DenseSet<Value> sensitive = findSensitiveValues(getOperation());
    getOperation().walk([&](MapOp map) {
      if (map.getKind() != MapKind::pow)
        return;
      FormulaBuilder builder(map);
      Value base = map.getInputs()[0];
      Value exponent = map.getInputs()[1];
      // A scalar costs little, and may set the time step or an axis.
      bool keepBits = dimsOf(base).empty() || sensitive.contains(map);
      Value power = elementOf(base).isInteger(64) ? expandIntPower(builder, base, exponent)
                                                  : expandPower(builder, base, exponent, keepBits);
      if (power)
        replaceOp(map, builder.broadcast(power, dimsOf(map.getResult())));
    });
  }
};

} // namespace
} // namespace fusion::field
