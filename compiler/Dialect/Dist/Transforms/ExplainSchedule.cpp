#include "Dialect/Dist/Footprint.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Dist/Steps.h"

namespace fusion::dist {

#define GEN_PASS_DEF_EXPLAINSCHEDULE
#include "Dialect/Dist/Passes.h.inc"

namespace {

unsigned lineOf(Operation *op) {
  auto loc = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return loc ? loc.getLine() : 0;
}

std::string listOf(ArrayAttr names) {
  return llvm::join(names.getAsValueRange<StringAttr>(), ", ");
}

std::string nameOf(Value buffer) { return "'" + bufferOf(buffer).getName().str() + "'"; }

bool hasSingles(StageOp stage) {
  return llvm::any_of(stage.getBody()->getOps<WriteOp>(), [](WriteOp write) {
    return isSingle(write.getBuffer().getType().getElement());
  });
}

void explainSweep(SweepOp sweep, unsigned lanes) {
  StageOp first = sweep.getFirstStage();
  if (lanes > 1 && llvm::any_of(sweep.getStages(), hasSingles))
    lanes *= 2;
  int64_t flops = 0;
  std::set<unsigned> lines;
  for (StageOp stage : sweep.getStages()) {
    flops += flopsOf(stage);
    for (Operation &op : *stage.getBody()) {
      if (!isa<WriteOp, AccumulateOp>(op))
        continue;
      lines.insert(lineOf(&op));
      if (lineOf(&op) != lineOf(sweep))
        explain(&op, "fused into the kernel of line " + Twine(lineOf(sweep)));
      Value buffer = op.getOperand(0);
      if (isa<AccumulateOp>(op))
        explain(&op, "reduced in registers, with no atomics and no copy of the array");
      else if (llvm::any_of(stage.getBody()->getOps<ReadOp>(),
                            [&](ReadOp read) { return read.getBuffer() == buffer; }))
        explain(&op, nameOf(buffer) + " is updated in place");
    }
  }
  explain(sweep, llvm::formatv("kernel over ({0}), for line{1} {2:$[, ]}: one sweep, vector width "
                               "{3}, {4} bytes and {5} flops a point",
                               listOf(first.getAxes()), lines.size() > 1 ? "s" : "",
                               llvm::make_range(lines.begin(), lines.end()), lanes,
                               llvm::sum_of(bytesMovedBy(sweep)), flops));
}

void explainHalo(HaloOp halo) {
  SmallVector<std::string> parts;
  for (auto [dim, low, high, ghosts] :
       llvm::zip(storedDims(halo.getBuffer()), halo.getLow(), halo.getHigh(), halo.getGhosts()))
    if (low || high || ghosts)
      parts.push_back(llvm::formatv("{0} -{1}/+{2}{3}", dim.axis.getValue(), low, high,
                                    ghosts ? " with ghosts" : ""));
  if (halo.getCorners() && parts.size() > 1)
    parts.emplace_back("corners");
  if (halo.getWalls())
    parts.emplace_back("Dirichlet walls");
  StringRef when;
  if (auto sweep = halo->getParentOfType<SweepOp>())
    when = halo->isBeforeInBlock(sweep.getFirstStage()) ? "; overlapped with the interior"
                                                        : "; after the interior";
  explain(halo, "halo of " + nameOf(halo.getBuffer()) + ": " + llvm::join(parts, ", ") + when);
}

std::string layoutOf(Operation *op) {
  auto layouts = op->getParentOfType<ModuleOp>().getOps<field::DecomposeOp>();
  field::DecomposeOp layout = *std::next(layouts.begin(), chosenLayout(op).getInt());
  return layout.getName().str() + "[" + listOf(layout.getAxes()) + "]";
}

std::string layoutOf(Value buffer) { return layoutOf(buffer.getDefiningOp()); }

void explainTransform(TransformOp transform) {
  bool real = transform.getInput().isF64() || transform.getOutput().isF64();
  std::string text = llvm::formatv(
      "{0} '{1}' along ({2}): {3} transforms, slab by slab, with its operand computed in the slab",
      transform.getMultiplier() ? "filter" : "transform", transform.getLabel(),
      listOf(transform.getAxes()), real ? "real" : "complex");
  if (chosenLayout(transform.getLoad()))
    text += "; in " + layoutOf(transform.getLoad().getOperation());
  if (chosenLayout(transform.getStore()) != chosenLayout(transform.getLoad()))
    text += ", leaving its result in " + layoutOf(transform.getStore().getOperation());
  explain(transform, text);
  if (transform.getMultiplier())
    explain(transform, "modes where the multiplier is zero are neither transformed nor sent");
}

void explainSlices(SlicesOp chain) {
  std::set<unsigned> lines;
  for (Operation &step : chain.getSteps()) {
    lines.insert(lineOf(&step));
    if (isLineStep(&step))
      explain(&step, Twine(isa<InvertOp>(step) ? "assembled, factored and solved"
                           : isa<FitOp>(step)  ? "coefficients are fitted"
                                               : "lines are displaced") +
                         " along '" + lineAxisOf(&step).getValue() + "', vectorised across lines");
  }
  SetVector<StringRef> slabs;
  for (Value slab : chain.getSlabs())
    slabs.insert(bufferOf(slab).getName());
  std::string text =
      llvm::formatv("slices of ({0}), for line{1} {2:$[, ]}", listOf(chain.getAxes()),
                    lines.size() > 1 ? "s" : "", llvm::make_range(lines.begin(), lines.end()));
  if (chosenLayout(chain))
    text += ", in " + layoutOf(chain.getOperation());
  if (!slabs.empty())
    text += "; only a slice exists of " + llvm::join(slabs, ", ");
  explain(chain, text);
}

struct ExplainSchedule : impl::ExplainScheduleBase<ExplainSchedule> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      llvm::TypeSwitch<Operation *>(op)
          .Case([&](SweepOp sweep) { explainSweep(sweep, lanes); })
          .Case(explainHalo)
          .Case([](SliceOp slice) {
            explain(slice, "a slice of " + nameOf(slice.getSource()) + " at one index of (" +
                               listOf(slice.getAxes()) + ") is broadcast by its owner");
          })
          .Case([](GatherOp gather) {
            const char *how = gather.getIndices().empty()
                                  ? " is gathered whole along ("
                                  : " is fetched only where it is read along (";
            explain(gather, nameOf(gather.getSource()) + how +
                                listOf(bufferOf(gather.getTarget()).getUnsplit()) +
                                "), which may be split");
          })
          .Case(explainTransform)
          .Case(explainSlices)
          .Case([&](RedistributeOp move) {
            explain(move, "transpose: " + nameOf(move.getSource()) + " moves from " +
                              layoutOf(move.getSource()) + " to " + layoutOf(move.getTarget()) +
                              ", unless the launch splits them alike");
          })
          .Case([](CombineOp combine) {
            size_t count = combine.getBuffers().size();
            explain(
                combine,
                "combined over the ranks that split (" + listOf(combine.getAxes()) + ")" +
                    (count > 1 ? ", " + std::to_string(count) + " reductions in one message" : "") +
                    (combine.getDeferred() ? ", while other work goes on" : ""));
          });
    });
  }
};

} // namespace
} // namespace fusion::dist
