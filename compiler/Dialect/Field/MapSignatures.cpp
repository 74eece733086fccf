// What each pointwise operation takes and gives.
#include "Dialect/Field/Field.h"

namespace fusion::field {
namespace {

/// Element types, narrowest first. `Same` stands for the operands' own.
enum Width : std::uint8_t { Bool, Int, Real, Complex, Same };

struct Signature {
  unsigned count;
  Width narrowest, widest, result;
};

Width widthOf(Type element) {
  if (isa<ComplexType>(element))
    return Complex;
  if (element.isF64())
    return Real;
  return element.isInteger(1) ? Bool : Int;
}

Signature signatureOf(MapKind kind) {
  using enum MapKind;
  // clang-format off
  switch (kind) {
  case convert: return {1, Bool, Complex, Same};
  case select: return {2, Bool, Complex, Same}; // after its condition
  case add: case sub: case mul: case pow: return {2, Int, Complex, Same};
  case neg: case conj: case abs: return {1, Int, Complex, Same};
  case div: return {2, Real, Complex, Same};
  case floor_div: case hash: return {2, Int, Int, Same};
  case mod: case min: case max: return {2, Int, Real, Same};
  case eq: case ne: return {2, Bool, Complex, Bool};
  case lt: case le: case gt: case ge: return {2, Bool, Real, Bool};
  case logical_and: case logical_or: return {2, Bool, Bool, Bool};
  case logical_not: return {1, Bool, Bool, Bool};
  case sin: case cos: case tan: case asin: case acos: case atan: case sinh: case cosh: case tanh:
  case exp: case log: case log10: case sqrt: return {1, Real, Complex, Same};
  case atan2: return {2, Real, Real, Same};
  case erf: case erfc: case j0: case j1: case i0: case i0e: return {1, Real, Real, Same};
  case sign: return {1, Int, Real, Same};
  case real: case imag: case arg: return {1, Real, Complex, Real};
  case floor: case ceil: case round: return {1, Real, Real, Int};
  case external: return {1, Real, Real, Same}; // and then its arguments
  case fma: return {3, Real, Real, Same};
  case unit: return {1, Int, Int, Real};
  case add_overflows: case sub_overflows: case mul_overflows: case pow_overflows:
    return {2, Int, Int, Bool};
  }
  // clang-format on
  llvm_unreachable("unknown kind of map");
}

} // namespace

Type mapResultElement(MapKind kind, TypeRange elements) {
  if (kind == MapKind::select) {
    if (elements.empty() || !elements.front().isInteger(1))
      return {};
    elements = elements.drop_front();
  }
  Signature signature = signatureOf(kind);
  if (kind == MapKind::external && !elements.empty())
    signature.count = elements.size();
  if (kind == MapKind::convert || elements.size() != signature.count || !llvm::all_equal(elements))
    return {};
  Type element = elements.front();
  Width width = widthOf(element);
  if (width < signature.narrowest || width > signature.widest)
    return {};
  Builder builder(element.getContext());
  if (signature.result == Real || (kind == MapKind::abs && width == Complex))
    return builder.getF64Type();
  if (signature.result == Same)
    return element;
  return builder.getIntegerType(signature.result == Bool ? 1 : 64);
}

static std::optional<Dims> mergedDims(ValueRange inputs) {
  std::optional<Dims> dims = Dims();
  for (Value input : inputs)
    if (dims)
      dims = merge(*dims, dimsOf(input));
  return dims;
}

static SmallVector<Type> elementsOf(ValueRange inputs) {
  return llvm::map_to_vector(inputs, [](Value input) { return elementOf(input); });
}

Value createMap(OpBuilder &builder, Location loc, MapKind kind, ValueRange inputs) {
  Type element = mapResultElement(kind, elementsOf(inputs));
  std::optional<Dims> dims = mergedDims(inputs);
  if (!element || !dims)
    llvm::report_fatal_error("operands do not fit '" + stringifyMapKind(kind) + "'");
  return MapOp::create(builder, loc, valueType(element, *dims), kind, inputs);
}

Value createConvert(OpBuilder &builder, Location loc, Value input, Type element) {
  if (elementOf(input) == element)
    return input;
  return MapOp::create(builder, loc, valueType(element, dimsOf(input)), MapKind::convert, input);
}

LogicalResult MapOp::verify() {
  Type element = elementOf(getResult());
  if (getKind() == MapKind::convert) {
    if (getInputs().size() != 1 || widthOf(elementOf(getInputs()[0])) >= widthOf(element))
      return emitOpError("must widen one operand");
  } else if (mapResultElement(getKind(), elementsOf(getInputs())) != element) {
    return emitOpError("has operand or result elements that do not fit its kind");
  }
  std::optional<Dims> dims = mergedDims(getInputs());
  if (!dims)
    return emitOpError("mixes whole and half points");
  if (valueType(element, *dims) != getType())
    return emitOpError("must have the axes of its operands");
  return success();
}

} // namespace fusion::field
