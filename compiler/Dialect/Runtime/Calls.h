// Builds `rt.call` ops from arguments written much as the C++ will read.
#pragma once

#include "Dialect/Runtime/Runtime.h"

#include <vector>

namespace fusion::rt {

class Argument {
public:
  // NOLINTBEGIN(google-explicit-constructor): conversions keep a call's arguments readable.
  Argument(Value value) : value(value) {}
  template <class T>
  Argument(TypedValue<T> value) : value(value) {}
  Argument(StringRef text) : kind(Kind::Text), spelling(text) {}
  Argument(StringAttr text) : Argument(text.getValue()) {}
  Argument(std::integral auto number)
      : kind(std::is_same_v<decltype(number), bool> ? Kind::Bool : Kind::Integer),
        number(static_cast<int64_t>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  /// A name from the runtime's headers. Never the user's text.
  static Argument word(const Twine &spelling);
  static Argument address(Value value);
  static Argument braces(std::vector<Argument> items);
  static Argument braces(ValueRange values);
  /// The runtime's `Site` of a location.
  static Argument site(Location loc);

  /// The attribute that stands for it, appending the values that it uses to `inputs`.
  Attribute encode(Builder &builder, SmallVectorImpl<Value> &inputs) const;

private:
  enum class Kind : std::uint8_t { Operand, Address, Word, Text, Integer, Bool, Braces };

  Kind kind = Kind::Operand;
  Value value;
  std::string spelling;
  int64_t number = 0;
  std::vector<Argument> items;
};

using Arguments = std::vector<Argument>;

/// In each of these, a null `result` makes a call that gives nothing.
Value createCall(OpBuilder &builder, Location loc, Type result, const Twine &callee,
                 ArrayRef<Argument> arguments);
Value createPureCall(OpBuilder &builder, Location loc, Type result, const Twine &callee,
                     ArrayRef<Argument> arguments);
Value createMethodCall(OpBuilder &builder, Location loc, Type result, Value object,
                       const Twine &method, ArrayRef<Argument> arguments);

/// The C++ type that holds a `bool`, `int`, `real` or `complex`.
StringRef spellingOf(Type scalar);
/// A vector of bools is a mask of whole lanes, which are as wide as the loop's widest numbers.
std::string spellingOf(VectorType vector, bool inSingleLoop);

} // namespace fusion::rt
