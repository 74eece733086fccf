#include "Dialect/Dist/Passes.h"

#include "mlir/Transforms/RegionUtils.h"

namespace fusion::dist {

#define GEN_PASS_DEF_PAIRROWS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// For the values that a formula holds on its way.
constexpr size_t workingRegisters = 4;

/// A buffer, and offsets along all the stage's axes but the last.
using Row = std::pair<const void *, std::vector<int64_t>>;

/// Those that a stage reads of arrays with all its axes. It is empty if the stage does more than
/// read near its point and write.
std::set<Row> rowsReadBy(StageOp stage) {
  std::set<Row> rows;
  for (Operation &op : *stage.getBody()) {
    auto read = dyn_cast<ReadOp>(op);
    if (isa<AccumulateOp, LocateOp>(op) || (read && !read.getPicked().empty()))
      return {};
    Builder builder(stage);
    if (read && axisNames(builder, storedDims(read.getBuffer())) == stage.getAxes())
      rows.emplace(read.getBuffer().getAsOpaquePointer(), read.getOffsets().drop_back());
  }
  return rows;
}

void pair(StageOp stage, size_t registers) {
  const std::set<Row> rows = rowsReadBy(stage);
  size_t most = 0, best = 0;
  // On a tie the outer axis wins, since the nearest cache serves the inner one better.
  for (size_t dim = 0; dim + 1 < stage.getAxes().size(); ++dim) {
    const size_t shared = llvm::count_if(rows, [&](Row row) {
      ++row.second[dim];
      return rows.contains(row);
    });
    best = shared > most ? dim : best;
    most = std::max(most, shared);
  }
  SetVector<Value> scalars;
  getUsedValuesDefinedAbove(stage.getRegion(), scalars);
  scalars.remove_if([](Value value) { return isa<BufferType>(value.getType()); });
  if (most == 0 || 3 * most < rows.size() ||
      scalars.size() + 2 * most + workingRegisters > registers)
    return;
  stage.setPairedAttr(stage.getDims()[best].axis);
  explain(
      &stage.getBody()->back(),
      llvm::formatv("two rows along '{0}' are computed together, from {1} rows of loads, not {2}",
                    *stage.getPaired(), 2 * rows.size() - most, 2 * rows.size()));
}

struct PairRows : impl::PairRowsBase<PairRows> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](StageOp stage) {
      // Its code is three times as long, which is not worth compiling for one call.
      if (isa<SweepOp>(stage->getParentOp()) && stage->getParentOfType<field::LoopOp>())
        pair(stage, registers);
    });
  }
};

} // namespace
} // namespace fusion::dist
