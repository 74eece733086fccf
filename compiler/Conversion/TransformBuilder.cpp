#include "Conversion/TransformBuilder.h"

namespace fusion {

using namespace dist;

namespace {

/// Renames the axes `from`, in place, to those of `to`, which have only whole points.
Dims renamed(ArrayRef<Dim> dims, ArrayAttr from, ArrayAttr to) {
  Dims result(dims);
  for (auto [source, target] :
       llvm::zip(from.getAsRange<StringAttr>(), to.getAsRange<StringAttr>()))
    result[positionOf(dims, source)] = {target, Points::Whole};
  return result;
}

class TransformBuilder {
public:
  TransformBuilder(Operation *op, const Holdings &holdings, const Axes &axes)
      : op(op), holdings(holdings), axes(axes) {}

  Value buffer(const Twine &name, Storage storage, Type element, ArrayRef<Dim> dims,
               Operation *user) const {
    OpBuilder builder = declaringBuilder(user);
    return createBuffer(builder, op->getLoc(), name, storage, element, dims);
  }

  /// Appends to `holder` a stage that writes a value to a slab.
  StageOp feed(Operation *holder, Value slab, Value value) const {
    StageBuilder stage(holder, storedDims(slab), holdings, axes);
    WriteOp::create(stage.builder, op->getLoc(), slab, stage.here(value), nullptr, false);
    Block &body = holder->getRegion(0).front();
    stage.stage->moveBefore(&body, body.end());
    return stage.stage;
  }

  /// Evaluated where it is defined, so that a constant one is found, and pruned, only once.
  Value multiplier(field::FilterOp filter, ArrayRef<Dim> dims) const {
    Value value = filter.getMultiplier();
    Dims own = renamed(dims, filter.getAxes(), filter.getModes());
    llvm::erase_if(own,
                   [&](Dim dim) { return !field::pointsAlong(field::dimsOf(value), dim.axis); });
    Operation *place = value.getDefiningOp()->getNextNode();
    Value slab = buffer("multiplier", Storage::slab, field::elementOf(value), own, place);
    OpBuilder builder(place);
    auto holder = MultiplierOp::create(builder, op->getLoc(), slab);
    holder.getRegion().emplaceBlock();
    feed(holder, slab, value);
    return slab;
  }

  Value build(TransformKind kind, StringRef label, ArrayAttr periodic, ArrayAttr modes,
              ArrayRef<Dim> from, ArrayRef<Dim> to, Value multiplier, StringRef resultName) const {
    Location loc = op->getLoc();
    Type input = field::elementOf(op->getOperand(0)), output = field::elementOf(op->getResult(0));
    Value operand = buffer("operand", Storage::slab, input, from, op);
    Value slab = buffer(label, Storage::slab, output, to, op);
    Value result = buffer(resultName, Storage::exchanged, output, to, op);
    OpBuilder builder(op);
    auto transform =
        TransformOp::create(builder, loc, kind, label, periodic, modes, input, output, multiplier);
    builder.createBlock(&transform.getRegion());
    StageOp load = feed(transform, operand, op->getOperand(0));
    StageOp store = createStage(builder, loc, to, pack(op->getContext(), axes.own(to)));
    builder.setInsertionPointToEnd(store.getBody());
    WriteOp::create(builder, loc, result, createReadHere(builder, loc, slab), nullptr, false);
    if (Attribute choices = op->getAttr(choicesAttrName)) {
      load->setAttr(choicesAttrName, choices);
      store->setAttr(choicesAttrName, op->getAttr(resultChoicesAttrName));
    }
    return result;
  }

private:
  Operation *op;
  const Holdings &holdings;
  const Axes &axes;
};

} // namespace

Value buildTransform(Operation *op, ArrayRef<Dim> dims, StringRef resultName,
                     const Holdings &holdings, const Axes &axes) {
  TransformBuilder builder(op, holdings, axes);
  if (auto filter = dyn_cast<field::FilterOp>(op)) {
    // Its mode axes are named after it.
    StringRef name = cast<StringAttr>(filter.getModes()[0]).getValue().split('.').first;
    return builder.build(TransformKind::filter, name, filter.getAxes(), filter.getModes(), dims,
                         dims, builder.multiplier(filter, dims), resultName);
  }
  auto sources = op->getAttrOfType<ArrayAttr>("sources");
  auto targets = op->getAttrOfType<ArrayAttr>("targets");
  Dims to = renamed(dims, sources, targets);
  if (isa<field::FftOp>(op))
    return builder.build(TransformKind::forward, "fft", sources, targets, dims, to, {}, resultName);
  return builder.build(TransformKind::inverse, "ifft", targets, sources, dims, to, {}, resultName);
}

} // namespace fusion
