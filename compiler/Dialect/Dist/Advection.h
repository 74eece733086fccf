// The interpolations of the `field` dialect that move an array about on its own axes.
#pragma once

#include "Dialect/Dist/Dist.h"

namespace fusion::dist {

/// The axes along which an op interpolates, if its result has just the axes of its input, and some
/// of those are left over to share out. Otherwise null.
inline ArrayAttr advectedAxes(Operation *op) {
  Builder builder(op);
  if (auto displace = dyn_cast<field::DisplaceOp>(op))
    return builder.getArrayAttr(displace.getAxisAttr());
  auto interp = dyn_cast<field::InterpOp>(op);
  if (!interp)
    return {};
  ArrayRef<Dim> dims = field::dimsOf(interp.getInput());
  const bool advects = dims.size() > interp.getAxes().size() &&
                       axisNames(builder, dims) == axisNames(builder, field::dimsOf(interp));
  return advects ? interp.getAxes() : ArrayAttr();
}

} // namespace fusion::dist
