#include "Conversion/ComplexArithmetic.h"
#include "Conversion/Passes.h"
#include "Dialect/Field/UserName.h"
#include "Dialect/Runtime/Calls.h"

namespace fusion {

#define GEN_PASS_DEF_MAPSTOARITH
#include "Conversion/Passes.h.inc"

namespace {

using field::MapKind;

/// The function that has the map's own name: in a loop of points that of `fusion/elementary.h`, if
/// it has one, and else that of `fusion/math.h`.
Value callLibrary(ImplicitLocOpBuilder &b, field::MapOp map) {
  using enum MapKind;
  const bool isWide = map->getParentOp()->hasAttr(rt::pointsAttrName) && map.getType().isF64() &&
                      llvm::is_contained({sin, cos, exp, log}, map.getKind());
  rt::Arguments arguments(map.getInputs().begin(), map.getInputs().end());
  Value result = rt::createPureCall(
      b, b.getLoc(), map.getType(),
      (isWide ? "elementary::" : "math::") + stringifyMapKind(map.getKind()), arguments);
  result.getDefiningOp<rt::CallOp>().setWide(isWide);
  return result;
}

Value number(ImplicitLocOpBuilder &b, Type type, int value) {
  if (type.isF64())
    return arith::ConstantOp::create(b, b.getF64FloatAttr(value));
  return arith::ConstantOp::create(b, b.getIntegerAttr(type, value));
}

/// Widens a bool or an int to an int or a real.
Value widen(ImplicitLocOpBuilder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (value.getType().isInteger(1))
    return arith::SelectOp::create(b, value, number(b, type, 1), number(b, type, 0));
  return arith::SIToFPOp::create(b, type, value);
}

/// Null unless `kind` is a comparison.
Value lowerComparison(ImplicitLocOpBuilder &b, MapKind kind, Value left, Value right) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  static const std::map<MapKind, std::pair<F, I>> predicates = {
      {MapKind::eq, {F::OEQ, I::eq}},  {MapKind::ne, {F::UNE, I::ne}},
      {MapKind::lt, {F::OLT, I::slt}}, {MapKind::le, {F::OLE, I::sle}},
      {MapKind::gt, {F::OGT, I::sgt}}, {MapKind::ge, {F::OGE, I::sge}}};
  auto found = predicates.find(kind);
  if (found == predicates.end())
    return {};
  if (left.getType().isF64())
    return arith::CmpFOp::create(b, found->second.first, left, right);
  return arith::CmpIOp::create(b, found->second.second, widen(b, left, b.getI64Type()),
                               widen(b, right, b.getI64Type()));
}

Value lowerReal(ImplicitLocOpBuilder &b, MapKind kind, ValueRange in) {
  // clang-format off
  switch (kind) {
  case MapKind::add: return arith::AddFOp::create(b, in[0], in[1]);
  case MapKind::sub: return arith::SubFOp::create(b, in[0], in[1]);
  case MapKind::mul: return arith::MulFOp::create(b, in[0], in[1]);
  case MapKind::div: return arith::DivFOp::create(b, in[0], in[1]);
  case MapKind::neg: return arith::NegFOp::create(b, in[0]);
  case MapKind::min: return arith::MinimumFOp::create(b, in[0], in[1]);
  case MapKind::max: return arith::MaximumFOp::create(b, in[0], in[1]);
  case MapKind::fma: return math::FmaOp::create(b, in[0], in[1], in[2]);
  case MapKind::sqrt: return math::SqrtOp::create(b, in[0]);
  case MapKind::abs: return math::AbsFOp::create(b, in[0]);
  case MapKind::conj: case MapKind::real: return in[0];
  case MapKind::imag: return number(b, b.getF64Type(), 0);
  default: return {};
  }
  // clang-format on
}

Value lowerInteger(ImplicitLocOpBuilder &b, MapKind kind, ValueRange in) {
  auto negated = [&] { return arith::SubIOp::create(b, number(b, in[0].getType(), 0), in[0]); };
  // clang-format off
  switch (kind) {
  case MapKind::add: return arith::AddIOp::create(b, in[0], in[1]);
  case MapKind::sub: return arith::SubIOp::create(b, in[0], in[1]);
  case MapKind::mul: return arith::MulIOp::create(b, in[0], in[1]);
  case MapKind::neg: return negated();
  case MapKind::abs: return arith::MaxSIOp::create(b, in[0], negated());
  case MapKind::min: return arith::MinSIOp::create(b, in[0], in[1]);
  case MapKind::max: return arith::MaxSIOp::create(b, in[0], in[1]);
  case MapKind::conj: return in[0];
  case MapKind::logical_and: return arith::AndIOp::create(b, in[0], in[1]);
  case MapKind::logical_or: return arith::OrIOp::create(b, in[0], in[1]);
  case MapKind::logical_not:
    return arith::XOrIOp::create(b, in[0], arith::ConstantOp::create(b, b.getBoolAttr(true)));
  default: return {};
  }
  // clang-format on
}

/// A zero is its own sign, and so is a NaN.
Value lowerSign(ImplicitLocOpBuilder &b, Value value) {
  Type type = value.getType();
  auto replace = [&](MapKind comparison, int sign, Value otherwise) -> Value {
    return arith::SelectOp::create(b, lowerComparison(b, comparison, value, number(b, type, 0)),
                                   number(b, type, sign), otherwise);
  };
  return replace(MapKind::gt, 1, replace(MapKind::lt, -1, replace(MapKind::eq, 0, value)));
}

/// Null if only the library can do it.
Value lower(ImplicitLocOpBuilder &b, field::MapOp map, bool dropZeros) {
  MapKind kind = map.getKind();
  ValueRange in = map.getInputs();
  if (kind == MapKind::convert && isa<ComplexType>(map.getType()))
    return complex::CreateOp::create(b, map.getType(), widen(b, in[0], b.getF64Type()),
                                     number(b, b.getF64Type(), 0));
  if (kind == MapKind::convert)
    return widen(b, in[0], map.getType());
  if (isa<ComplexType>(in.back().getType()))
    return lowerComplex(b, kind, in, dropZeros);
  if (kind == MapKind::select)
    return arith::SelectOp::create(b, in[0], in[1], in[2]);
  if (kind == MapKind::sign)
    return lowerSign(b, in[0]);
  if (Value comparison = lowerComparison(b, kind, in.front(), in.back()))
    return comparison;
  return in[0].getType().isF64() ? lowerReal(b, kind, in) : lowerInteger(b, kind, in);
}

/// Whether the sign of a zero part can choose the side of a branch cut.
bool hasBranchCut(field::MapOp map) {
  using enum MapKind;
  Value input = map.getInputs()[0];
  if (auto part = input.getDefiningOp<field::MapOp>(); part && map.getKind() == atan2)
    return part.getKind() == imag || part.getKind() == real;
  return isa<ComplexType>(input.getType()) &&
         llvm::is_contained({sqrt, log, log10, arg, pow, asin, acos, atan}, map.getKind());
}

struct MapsToArith : impl::MapsToArithBase<MapsToArith> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    bool dropZeros = true;
    module.walk([&](field::MapOp map) { dropZeros &= !hasBranchCut(map); });
    module.walk([&](Operation *op) {
      ImplicitLocOpBuilder b(op->getLoc(), op);
      if (auto map = dyn_cast<field::MapOp>(op)) {
        Value lowered = lower(b, map, dropZeros);
        lowered = lowered ? lowered : callLibrary(b, map);
        if (auto name = field::userNameOf(map); name && lowered.getDefiningOp())
          lowered.setLoc(rt::named(name.getValue(), map.getLoc()));
        map.replaceAllUsesWith(lowered);
        map.erase();
      } else if (isa<complex::ReOp, complex::ImOp>(op)) {
        op->replaceAllUsesWith(ValueRange(partOf(b, op->getOperand(0), isa<complex::ImOp>(op))));
        op->erase();
      }
    });
    rt::eraseDeadOps(module);
  }
};

} // namespace
} // namespace fusion
