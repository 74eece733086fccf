#include "Conversion/Sampling.h"

namespace fusion {

static Value widenable(Value result) {
  result.getDefiningOp<rt::CallOp>().setWide(true);
  return result;
}

std::string locatorOf(dist::SchemeOp scheme, const dist::Axes &axes) {
  APInt degree;
  const bool isKnown = matchPattern(scheme.getDegree(), m_ConstantInt(&degree)) &&
                       llvm::is_contained({1, 3, 5, 7}, degree.getSExtValue());
  return llvm::formatv("interp::locate<Interpolant::{0}, {1}, {2}>",
                       stringifyInterpolant(scheme.getInterpolant()),
                       isKnown ? degree.getSExtValue() + 1 : 0, axes.wraps(scheme.getAxisAttr()));
}

Value createLocate(ImplicitLocOpBuilder &b, StringRef locator, Value position, Value scheme) {
  return widenable(rt::createPureCall(b, rt::named("foot", b.getLoc()),
                                      b.getType<rt::ObjectType>("const auto"), locator,
                                      {position, scheme}));
}

SmallVector<Value, 2> createSample(ImplicitLocOpBuilder &b, Value offset, Value pointer,
                                   ValueRange strides, ValueRange feet, bool inKernel) {
  rt::Arguments arguments = {offset, pointer, rt::Argument::braces(strides)};
  arguments.insert(arguments.end(), feet.begin(), feet.end());
  const bool isComplex = isa<ComplexType>(cast<rt::PointerType>(pointer.getType()).getElement());
  SmallVector<Value, 2> parts;
  for (int part = 0; part <= isComplex; ++part)
    parts.push_back(widenable((inKernel ? rt::createPureCall : rt::createCall)(
        b, b.getLoc(), b.getF64Type(), "interp::sample<" + Twine(part) + ">", arguments)));
  return parts;
}

} // namespace fusion
