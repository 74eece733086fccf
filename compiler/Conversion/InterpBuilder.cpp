#include "Conversion/InterpBuilder.h"

namespace fusion {

using namespace dist;

/// How many coefficients lie before an axis's first point.
static int64_t reachOf(field::InterpOp interp) {
  const int64_t most = interp.getInterpolant() == field::Interpolant::spline ? 5 : 7;
  APInt degree;
  const bool isKnown = matchPattern(interp.getDegree(), m_ConstantInt(&degree));
  return (isKnown ? std::clamp<int64_t>(degree.getSExtValue(), 1, most) : most) / 2;
}

Value buildScheme(OpBuilder &builder, Operation *op, Dim dim) {
  return SchemeOp::create(builder, op->getLoc(), builder.getType<SchemeType>(),
                          op->getAttrOfType<field::InterpolantAttr>("interpolant").getValue(),
                          op->getOperand(0), dim.axis.getValue(), dim.points == Points::Half);
}

/// The axes of the interpolation go last, so that a foot's coefficients are neighbours. The very
/// last is fitted first: after that, the lines along any other lie side by side.
Value buildFits(field::InterpOp interp, Value source, Operation *place, const Axes &axes) {
  Dims dims = field::without(storedDims(source), interp.getAxes());
  const size_t others = dims.size();
  llvm::copy_if(storedDims(source), std::back_inserter(dims),
                [&](Dim dim) { return llvm::is_contained(interp.getAxes(), dim.axis); });
  OpBuilder builder = declaringBuilder(place);
  BufferOp values = bufferOf(source);
  Value target = createBuffer(builder, interp.getLoc(), values.getName() + ".coefficients",
                              Storage::computed, values.getType().getElement(), dims);
  bufferOf(target).setUnsplitAttr(values.getUnsplit());

  builder.setInsertionPoint(place);
  const int64_t reach = reachOf(interp);
  Extents extents = axes.own(dims);
  for (size_t position = dims.size(); position-- > others; source = target) {
    FitOp::create(builder, interp.getLoc(), target, source,
                  buildScheme(builder, interp, dims[position]), pack(place->getContext(), extents));
    extents[position] = {reach, reach + 1, 2 * reach + 2, 2 * reach + 2};
  }
  bufferOf(target).setExtentsAttr(pack(place->getContext(), extents));
  return target;
}

Value buildSample(field::InterpOp interp, Value coefficients, StageBuilder *stage) {
  Location loc = interp.getLoc();
  OpBuilder outside(stage ? stage->stage.getOperation() : interp.getOperation());
  OpBuilder &builder = stage ? stage->builder : outside;
  ArrayRef<Dim> dims = storedDims(coefficients), along = dims.take_back(interp.getAxes().size());
  SmallVector<Value> feet;
  for (Dim dim : along) {
    Value position =
        interp.getPositions()[llvm::find(interp.getAxes(), dim.axis) - interp.getAxes().begin()];
    Value scheme = buildScheme(outside, interp, dim);
    feet.push_back(LocateOp::create(builder, loc, builder.getType<FootType>(), scheme,
                                    stage ? stage->here(position) : position));
  }
  Type element = field::elementOf(interp);
  if (!stage)
    return GetOp::create(builder, loc, element, coefficients, feet);
  return ReadOp::create(builder, loc, element, coefficients, SmallVector<int64_t>(dims.size()),
                        axisNames(builder, along), ValueRange(), feet);
}

} // namespace fusion
