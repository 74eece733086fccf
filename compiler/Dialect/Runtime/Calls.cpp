#include "Dialect/Runtime/Calls.h"

namespace fusion::rt {

Argument Argument::word(const Twine &spelling) {
  Argument argument(StringRef(spelling.str()));
  argument.kind = Kind::Word;
  return argument;
}

Argument Argument::address(Value value) {
  Argument argument(value);
  argument.kind = Kind::Address;
  return argument;
}

Argument Argument::braces(std::vector<Argument> items) {
  Argument argument{Value()};
  argument.kind = Kind::Braces;
  argument.items = std::move(items);
  return argument;
}

Argument Argument::braces(ValueRange values) {
  return braces(Arguments(values.begin(), values.end()));
}

Argument Argument::site(Location loc) {
  if (auto place = loc->findInstanceOf<FileLineColLoc>())
    return braces(Arguments{place.getFilename(), place.getLine(), place.getColumn()});
  return braces(Arguments{StringRef(), 0, 0});
}

Attribute Argument::encode(Builder &builder, SmallVectorImpl<Value> &inputs) const {
  switch (kind) {
  case Kind::Operand:
    inputs.push_back(value);
    return builder.getAttr<OperandAttr>(inputs.size() - 1);
  case Kind::Address:
    inputs.push_back(value);
    return builder.getAttr<AddressAttr>(inputs.size() - 1);
  case Kind::Word:
    return builder.getAttr<WordAttr>(spelling);
  case Kind::Text:
    return builder.getStringAttr(spelling);
  case Kind::Integer:
    return builder.getI64IntegerAttr(number);
  case Kind::Bool:
    return builder.getBoolAttr(number != 0);
  case Kind::Braces:
    return builder.getArrayAttr(llvm::map_to_vector(
        items, [&](const Argument &item) { return item.encode(builder, inputs); }));
  }
  llvm_unreachable("unknown kind of argument");
}

static Value create(OpBuilder &builder, Location loc, Type result, Value object,
                    const Twine &callee, ArrayRef<Argument> arguments, bool pure) {
  SmallVector<Value> inputs;
  if (object)
    inputs.push_back(object);
  auto encoded = cast<ArrayAttr>(Argument::braces(arguments.vec()).encode(builder, inputs));
  return CallOp::create(builder, loc, result, callee.str(), inputs, encoded, object != nullptr,
                        pure)
      .getResult();
}

Value createCall(OpBuilder &builder, Location loc, Type result, const Twine &callee,
                 ArrayRef<Argument> arguments) {
  return create(builder, loc, result, nullptr, callee, arguments, false);
}

Value createPureCall(OpBuilder &builder, Location loc, Type result, const Twine &callee,
                     ArrayRef<Argument> arguments) {
  return create(builder, loc, result, nullptr, callee, arguments, true);
}

Value createMethodCall(OpBuilder &builder, Location loc, Type result, Value object,
                       const Twine &method, ArrayRef<Argument> arguments) {
  return create(builder, loc, result, object, method, arguments, false);
}

StringRef spellingOf(Type scalar) {
  if (auto complex = dyn_cast<ComplexType>(scalar))
    return complex.getElementType().isF32() ? "SingleComplex" : "Complex";
  if (isa<FloatType>(scalar))
    return scalar.isF32() ? "float" : "double";
  return scalar.isInteger(1) ? "bool" : "Index";
}

std::string spellingOf(VectorType vector, bool inSingleLoop) {
  StringRef lanes = inSingleLoop ? "Short" : "Int";
  if (isa<FloatType>(vector.getElementType()))
    lanes = vector.getElementType().isF32() ? "Single" : "Real";
  return (lanes + Twine(vector.getNumElements())).str();
}

} // namespace fusion::rt
