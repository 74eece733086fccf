#include "Dialect/Dist/Effects.h"
#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Gathering.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Dist/Steps.h"

namespace fusion::dist {

#define GEN_PASS_DEF_FORMSLICES
#include "Dialect/Dist/Passes.h.inc"

namespace {

using AxisSet = SetVector<Attribute>;

/// The most steps of one chain, and the most ops to look back over. They bound compile time.
constexpr size_t mostSteps = 32, horizon = 64;

ArrayAttr sortedAxes(Operation *step) {
  Builder builder(step);
  return axisNames(builder,
                   field::dimsOf(field::valueType(builder.getF64Type(), dimsOfStep(step))));
}

/// Whether a step works on what has been gathered, which is more than the rank's own points.
bool isGathered(Operation *step) {
  return isa<FitOp>(step) && !bufferOf(step->getOperand(0)).getUnsplit().empty();
}

/// The buffers that some steps use, each with the numbers of the first and the last that do.
llvm::MapVector<Value, std::pair<int64_t, int64_t>> spansIn(Block &steps) {
  llvm::MapVector<Value, std::pair<int64_t, int64_t>> spans;
  for (auto [number, step] : llvm::enumerate(steps))
    step.walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (isa<BufferType>(operand.getType()))
          spans.try_emplace(bufferOf(operand), number, number).first->second.second =
              static_cast<int64_t>(number);
    });
  return spans;
}

/// Lets a solve take its coefficients itself, if they serve it alone.
void joinSetUp(SetOperatorOp setUp) {
  if (!setUp->removeAttr(field::byLinesAttrName))
    return;
  Operation *op = setUp;
  while (!isa<InvertOp>(op) || cast<InvertOp>(op).getSystemAttr() != setUp.getSystemAttr())
    op = op->getNextNode();
  cast<InvertOp>(op).getInputsMutable().assign(setUp.getInputs());
  setUp.erase();
}

class Former {
public:
  explicit Former(ModuleOp module) : axes(module) {}

  /// Whether `step` may follow the others in each slice. All halos are filled before the first.
  bool joins(ArrayRef<Operation *> run, Operation *step) const {
    Operation *first = run.front();
    if (isGathered(first) || isGathered(step))
      return isa<FitOp>(first) && isa<FitOp>(step) && first->getOperand(0) == step->getOperand(0);
    if (run.size() >= mostSteps || sortedAxes(first) != sortedAxes(step) ||
        chosenLayout(first) != chosenLayout(step))
      return false;
    Effects earlier;
    for (Operation *op : run) {
      if (needDifferentGhosts(op, step))
        return false;
      earlier.add(op);
    }
    return llvm::none_of(footprintsOf(step, axes),
                         [&](const Footprint &read) { return needsHalo(read, earlier); });
  }

  void enclose(ArrayRef<Operation *> run) const {
    if (llvm::none_of(run, isLineStep))
      return;
    // The first step that has the order of the fields.
    const auto *model = llvm::find_if_not(run, llvm::IsaPred<FitOp>);
    OpBuilder builder(run.front());
    auto chain =
        SlicesOp::create(builder, (*llvm::find_if(run, isLineStep))->getLoc(),
                         axisNames(builder, dimsOfStep(model == run.end() ? run.front() : *model)),
                         isGathered(run.front()) ? bufferOf(run.front()->getOperand(0)).getUnsplit()
                                                 : builder.getArrayAttr({}),
                         nullptr, ValueRange());
    copyLayout(run.front(), chain);
    Block &body = chain.getRegion().emplaceBlock();
    for (Operation *step : run)
      step->moveBefore(&body, body.end());
    absorbCoefficients(chain);
    markAxes(chain);
    makeSlabs(chain);
  }

private:
  static bool needsHalo(const Footprint &read, const Effects &earlier) {
    Value source = read.operand->get();
    if (auto view = source.getDefiningOp<ViewOp>();
        view && llvm::any_of(view.getGivens(), [&](Value given) { return earlier.writes(given); }))
      return true;
    BufferOp buffer = bufferOf(source);
    return earlier.writes(buffer) && buffer.getStorage() != Storage::computed &&
           llvm::any_of(read.extents,
                        [](const Extent &e) { return !e.isOwn() || e.passesAnEnd(); });
  }

  static bool isOnlyFor(SlicesOp chain, Value buffer, Operation *writer = nullptr) {
    return bufferOf(buffer).getStorage() != Storage::state && !bufferOf(buffer).getGroup() &&
           llvm::all_of(buffer.getUsers(), [&](Operation *user) {
             return chain->isAncestor(user) || (writer && writer->isAncestor(user));
           });
  }

  /// A solve's coefficients may lack an axis of its unknown, and still be too large to keep.
  void absorbCoefficients(SlicesOp chain) const {
    size_t rank = 0;
    for (auto invert : chain.getBody()->getOps<InvertOp>())
      for (Value input : invert.getInputs())
        rank = std::max(rank, storedDims(input).size());
    auto isKnown = [&](Attribute axis) { return llvm::is_contained(chain.getAxes(), axis); };
    Effects passed;
    Operation *op = chain->getPrevNode();
    for (size_t seen = 0; rank > 0 && op && !isBarrier(op) && seen < horizon; ++seen) {
      auto stage = dyn_cast<StageOp>(op);
      const Effects effects(std::exchange(op, op->getPrevNode()));
      auto serves = [&](Value output) { return isOnlyFor(chain, output, stage); };
      auto clashes = [&](Operation &step) { return needDifferentGhosts(stage, &step); };
      if (!stage || stage.getAxes().size() != rank || !llvm::all_of(stage.getAxes(), isKnown) ||
          chosenLayout(stage) != chosenLayout(chain) || !llvm::all_of(outputsOf(stage), serves) ||
          effects.conflictsWith(passed) || llvm::any_of(*chain.getBody(), clashes) ||
          llvm::any_of(outputsOf(stage), [&](Value out) { return readsElsewhere(stage, out); })) {
        passed.add(effects);
        continue;
      }
      stage->moveBefore(chain.getBody(), llvm::find_if(*chain.getBody(), [&](Operation &step) {
                          return Effects(&step).conflictsWith(effects);
                        }));
    }
  }

  static void markAxes(SlicesOp chain) {
    const Effects effects(chain);
    Builder builder(chain);
    for (Operation &step : *chain.getBody()) {
      const Dims dims = dimsOfStep(&step);
      AxisSet whole;
      for (auto axis : chain.getAxes().getAsRange<StringAttr>())
        if (!field::pointsAlong(dims, axis))
          whole.insert(axis);
      auto stage = dyn_cast<StageOp>(step);
      if (stage)
        whole.insert_range(serialAxesOf(stage));
      else
        whole.insert(lineAxisOf(&step));
      step.setAttr(indivisibleAttrName, builder.getArrayAttr(whole.getArrayRef()));
      step.walk([&](ReadOp read) {
        if (!effects.writes(bufferOf(read.getBuffer())))
          return;
        for (auto [dim, offset] : llvm::zip(storedDims(read.getBuffer()), read.getOffsets()))
          if (offset != 0 || llvm::is_contained(read.getPicked(), dim.axis))
            whole.insert(dim.axis);
      });
      step.setAttr(wholeAttrName, builder.getArrayAttr(whole.getArrayRef()));
    }
  }

  /// A slab ties the steps that use it into one pass, which must leave some axis to cut.
  static void makeSlabs(SlicesOp chain) {
    auto steps = llvm::to_vector(llvm::make_pointer_range(*chain.getBody()));
    SmallVector<bool> tiedToNext(steps.size());
    int64_t number = 0;
    for (auto [buffer, span] : spansIn(*chain.getBody())) {
      if (!isOnlyFor(chain, buffer) || !bufferOf(buffer).getUnsplit().empty())
        continue;
      auto [first, last] = span;
      while (first > 0 && tiedToNext[first - 1])
        --first;
      while (tiedToNext[last])
        ++last;
      AxisSet whole;
      for (Operation *step : ArrayRef(steps).slice(first, last - first + 1))
        whole.insert_range(step->getAttrOfType<ArrayAttr>(wholeAttrName));
      if (whole.size() == chain.getAxes().size())
        continue;
      std::fill(tiedToNext.begin() + first, tiedToNext.begin() + last, true);
      chain.getSlabsMutable().append(buffer);
      bufferOf(buffer).setStorage(Storage::slab);
      bufferOf(buffer)->setAttr(
          slabAttrName, Builder(chain).getDenseI64ArrayAttr({number++, span.first, span.second}));
    }
  }

  Axes axes;
};

struct FormSlices : impl::FormSlicesBase<FormSlices> {
  using Base::Base;

  void runOnOperation() override {
    if (fuse)
      getOperation().walk(joinSetUp);
    const Former former(getOperation());
    for (Block *block : statementBlocks(getOperation())) {
      DenseSet<Attribute> shapes;
      for (Operation &op : *block)
        if (isLineStep(&op))
          shapes.insert(sortedAxes(&op));
      auto isStep = [&](Operation *op) {
        auto stage = dyn_cast<StageOp>(op);
        if (!stage)
          return isLineStep(op);
        return shapes.contains(sortedAxes(op)) && llvm::none_of(outputsOf(stage), [&](Value out) {
                 return readsElsewhere(stage, out);
               });
      };
      gatherOps(
          *block, isStep,
          [&](ArrayRef<Operation *> run, Operation *step) {
            return fuse && former.joins(run, step);
          },
          [&](ArrayRef<Operation *> run) { former.enclose(run); });
    }
  }
};

} // namespace
} // namespace fusion::dist
