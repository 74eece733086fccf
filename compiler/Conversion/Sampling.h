// The calls of `fusion/interp.h` that evaluate an interpolant.
#pragma once

#include "Dialect/Dist/Axes.h"
#include "Dialect/Runtime/Calls.h"

namespace fusion {

/// The template that finds a foot for a scheme.
std::string locatorOf(dist::SchemeOp scheme, const dist::Axes &axes);

Value createLocate(ImplicitLocOpBuilder &b, StringRef locator, Value position, Value scheme);

/// Gives a real for each part of an element. Unless the coefficients are a kernel's, which nothing
/// changes, the calls must keep their place.
SmallVector<Value, 2> createSample(ImplicitLocOpBuilder &b, Value offset, Value pointer,
                                   ValueRange strides, ValueRange feet, bool inKernel);

} // namespace fusion
