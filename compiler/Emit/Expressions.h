// Prints ops as C++ expressions.
#pragma once

#include "Emit/Spelling.h"

namespace fusion::emit {

/// How tightly an expression binds. Operators other than sums and products always get brackets.
enum class Binding : std::uint8_t { Loose, Sum, Product, Unary, Primary };

struct Expression {
  std::string text;
  Binding binding = Binding::Primary;
  unsigned depth = 0; ///< Of the ops that were written out within it.
};

class Expressions {
public:
  /// Nothing if the op is no expression.
  std::optional<Expression> of(Operation *op);

  /// A value's name, or its expression if it was deferred, bracketed unless it binds so tightly.
  std::string use(Value value, Binding least = Binding::Loose) const;
  std::string list(ValueRange values) const;
  /// The address of the element that a load or store touches.
  std::string address(Value pointer, Value index) const;

  /// Writes a value out where it is used, and gives it no variable.
  void defer(Value value, Expression expression) { deferred[value] = std::move(expression); }

  std::string typeOf(Value value) const { return spellType(value.getType(), inSingleLoop); }

  Names names;
  bool inSingleLoop = false;

private:
  /// Whether a vector's lanes are narrower than those of the loop's masks.
  bool hasNarrowerLanes(Value value) const;
  std::optional<Expression> ofArithmetic(Operation *op) const;
  std::optional<Expression> ofStructure(Operation *op) const;
  Expression infix(Operation *op, StringRef symbol, Binding binding = Binding::Loose) const;
  Expression function(Operation *op, const Twine &name) const;
  Expression call(rt::CallOp op) const;
  Expression load(rt::LoadOp op) const;
  std::string arguments(ArrayAttr items, ValueRange inputs) const;

  DenseMap<Value, Expression> deferred;
};

} // namespace fusion::emit
