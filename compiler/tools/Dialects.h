// The dialects that both tools read.
#pragma once

#include "Dialect/Dist/Dist.h"
#include "Dialect/Runtime/Runtime.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace fusion {

inline void registerDialects(DialectRegistry &registry) {
  registry.insert<field::FieldDialect, dist::DistDialect, rt::RuntimeDialect, arith::ArithDialect,
                  complex::ComplexDialect, func::FuncDialect, math::MathDialect, scf::SCFDialect,
                  vector::VectorDialect>();
}

} // namespace fusion
