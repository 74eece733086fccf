// The names of `let`s, which passes carry along for buffers, remarks and the generated code.
#pragma once

#include "mlir/IR/Operation.h"

namespace fusion::field {

/// On any op: the name that the user gave its value.
constexpr llvm::StringLiteral userNameAttrName = "fusion.name";

/// Null if it has none.
inline mlir::StringAttr userNameOf(mlir::Operation *op) {
  return op->getAttrOfType<mlir::StringAttr>(userNameAttrName);
}

} // namespace fusion::field
