#include "Dialect/Dist/Axes.h"
#include "Dialect/Dist/Passes.h"

#include <cmath>

namespace fusion::dist {

#define GEN_PASS_DEF_REPRODUCEREDUCTIONS
#include "Dialect/Dist/Passes.h.inc"

namespace {

using field::Combiner;
using enum field::MapKind;

using Values = SmallVector<Value>;

/// Builds scalar formulas, whose constants go before a statement.
struct Formulas {
  Value operator()(field::MapKind kind, ValueRange inputs) {
    return field::createMap(builder, statement->getLoc(), kind, inputs);
  }

  Value number(double value) const {
    OpBuilder outside(statement);
    return arith::ConstantOp::create(outside, statement->getLoc(), outside.getF64FloatAttr(value));
  }

  /// Which of several NaNs an operation gives depends on the order of its operands.
  Value withOneNaN(Value value) {
    return (*this)(select, {(*this)(eq, {value, value}), value, number(NAN)});
  }

  Operation *statement;
  OpBuilder builder;
};

/// The one stage that a reduction has after `field-to-dist`, and the ops on either side of it.
struct Reduction {
  explicit Reduction(AccumulateOp accumulate)
      : result(accumulate.getBuffer()), stage(accumulate->getParentOfType<StageOp>()),
        clear(only<ClearOp>()), combine(only<CombineOp>()) {}

  template <class Op>
  Op only() const {
    return cast<Op>(*llvm::find_if(result.getUsers(), llvm::IsaPred<Op>));
  }

  Value result;
  StageOp stage;
  ClearOp clear;
  CombineOp combine;
};

/// Makes a sum to an array from sums that have no rounding, after Demmel and Nguyen (ARITH 21,
/// 2013). Adding a term to a pivot, and taking that away again, leaves a *slice* of its leading
/// bits. The pivot is so far above the largest term that any slices add up exactly. What they leave
/// of the terms goes to a lower pivot.
class SlicedSum {
public:
  SlicedSum(AccumulateOp accumulate, const Axes &axes) : old(accumulate), axes(axes) {}

  void rewrite() {
    Formulas before{old.stage, OpBuilder(old.stage)};
    room = before.number(4);
    for (Dim dim : old.stage.getDims())
      if (!field::pointsAlong(storedDims(old.result), dim.axis)) {
        Value count = createCount(before.builder, loc(), dim);
        room =
            before(mul, {room, field::createConvert(before.builder, loc(), count, room.getType())});
      }
    descent = before(mul, {room, before.number(0x1p-53)});
    peaks = reduce(Combiner::max, "peak",
                   [](Formulas &f, Value term, size_t) { return Values{f(abs, term)}; });
    sums = reduce(Combiner::sum, "slice",
                  [&](Formulas &f, Value term, size_t part) { return slicesOf(f, term, part); });
    writeResult();
    for (Operation *op : {old.clear.getOperation(), old.stage.getOperation(), &*old.combine})
      op->erase();
  }

private:
  /// Each keeps 51 bits, less those of the number of terms.
  static constexpr size_t slices = 3;
  /// Terms that reach this are scaled down, so that the pivot does not overflow.
  static constexpr double huge = 0x1p900, shrinkage = 0x1p-128;

  struct Peak {
    Value size, finite, scale;
  };

  Location loc() { return old.stage.getLoc(); }

  Peak peakOf(Formulas &f, size_t part, double scaleIfHuge) {
    Value size = createReadHere(f.builder, loc(), peaks[part]);
    return {size, f(lt, {size, f.number(INFINITY)}),
            f(select, {f(lt, {size, f.number(huge)}), f.number(1), f.number(scaleIfHuge)})};
  }

  /// If some term is not finite, the first slice is the whole term, and sums as it would have.
  Values slicesOf(Formulas &f, Value term, size_t part) {
    auto [size, finite, scale] = peakOf(f, part, shrinkage);
    Value pivot = f(select, {finite, f(mul, {f(mul, {size, scale}), room}), f.number(0)});
    Value rest = f(mul, {term, scale});
    Values found;
    while (found.size() < slices) {
      if (!found.empty()) {
        rest = f(sub, {rest, found.back()});
        pivot = f(mul, {pivot, descent});
      }
      found.push_back(f(sub, {f(add, {pivot, rest}), pivot}));
    }
    return found;
  }

  /// Reduces what `termsOf` makes of each real part of the operand, in one stage and one message.
  Values reduce(Combiner combiner, StringRef suffix,
                function_ref<Values(Formulas &, Value, size_t)> termsOf) {
    OpBuilder builder(old.stage);
    auto stage = cast<StageOp>(builder.clone(*old.stage));
    auto accumulate = cast<AccumulateOp>(stage.getBody()->back());
    Formulas f{stage, OpBuilder(accumulate)};
    Values parts = {accumulate.getValue()}, terms, buffers;
    if (isa<ComplexType>(parts[0].getType()))
      parts = {f(real, parts[0]), f(imag, parts[0])};
    for (auto [number, part] : llvm::enumerate(parts))
      terms.append(termsOf(f, part, number));
    for (Value term : terms) {
      OpBuilder before(stage), declaring = declaringBuilder(stage);
      buffers.push_back(createBuffer(declaring, loc(),
                                     bufferOf(old.result).getName() + "." + suffix,
                                     Storage::computed, term.getType(), storedDims(old.result)));
      ClearOp::create(before, loc(), combiner, buffers.back());
      AccumulateOp::create(f.builder, loc(), combiner, buffers.back(), term);
    }
    accumulate.erase();
    SmallVector<StringRef> combiners(buffers.size(), stringifyCombiner(combiner));
    CombineOp::create(builder, loc(), buffers, builder.getStrArrayAttr(combiners),
                      old.combine.getAxes(), false);
    return buffers;
  }

  void writeResult() {
    OpBuilder builder(old.stage);
    ArrayRef<Dim> dims = storedDims(old.result);
    StageOp stage = createStage(builder, loc(), dims, pack(builder.getContext(), axes.own(dims)));
    Formulas f{stage, OpBuilder::atBlockEnd(stage.getBody())};
    Values parts;
    for (size_t part = 0; part < peaks.size(); ++part) {
      const Peak peak = peakOf(f, part, 1 / shrinkage);
      Value slice, total;
      for (Value sum : llvm::reverse(ArrayRef(sums).slice(part * slices, slices))) {
        slice = createReadHere(f.builder, loc(), sum);
        total = total ? f(add, {slice, total}) : slice;
      }
      parts.push_back(f(select, {peak.finite, f(mul, {total, peak.scale}), f.withOneNaN(slice)}));
    }
    if (Type element = bufferOf(old.result).getType().getElement(); parts.size() == 2)
      parts[0] = complex::CreateOp::create(f.builder, loc(), element, parts[0], parts[1]);
    WriteOp::create(f.builder, loc(), old.result, parts[0], nullptr, false);
  }

  Reduction old;
  const Axes &axes;
  Value room;    ///< The ratio of a pivot to the largest of its terms: 4 times their number.
  Value descent; ///< The ratio of a pivot to the one before.
  Values peaks, sums;
};

/// Adding zero makes a -0 the same as a +0, with which it would tie.
void breakTies(AccumulateOp extreme) {
  Formulas f{extreme->getParentOp(), OpBuilder(extreme)};
  extreme.getValueMutable().set(f.withOneNaN(f(add, {extreme.getValue(), f.number(0)})));
}

struct ReproduceReductions : impl::ReproduceReductionsBase<ReproduceReductions> {
  void runOnOperation() override {
    const Axes axes(getOperation());
    SmallVector<AccumulateOp> inexact;
    getOperation().walk([&](AccumulateOp op) {
      if (!op.getValue().getType().isInteger())
        inexact.push_back(op);
    });
    for (AccumulateOp op : inexact) {
      if (op.getCombiner() != Combiner::sum) {
        breakTies(op);
      } else if (storedDims(op.getBuffer()).empty()) {
        explain(op, "summed exactly, and rounded once");
        op->setAttr(exactAttrName, UnitAttr::get(&getContext()));
      } else {
        explain(op, "summed in two passes, so that its bits do not depend on the order");
        SlicedSum(op, axes).rewrite();
      }
    }
  }
};

} // namespace
} // namespace fusion::dist
