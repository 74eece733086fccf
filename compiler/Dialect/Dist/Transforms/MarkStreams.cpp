#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_MARKSTREAMS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// With more streams than this, the processor's own prefetcher keeps the memory busy.
constexpr size_t fewStreams = 3;

void markWrites(SweepOp sweep) {
  DenseMap<Value, int> touches;
  sweep.walk([&](Operation *op) {
    if (isa<ReadOp, WriteOp>(op))
      ++touches[op->getOperand(0)];
  });
  sweep.walk([&](WriteOp write) {
    write.setStreaming(touches[write.getBuffer()] == 1 && !write.getMask() &&
                       !write.getValue().getType().isInteger(1));
  });
}

void markReads(SweepOp sweep) {
  ArrayAttr axes = sweep.getFirstStage().getAxes();
  Builder builder(sweep);
  DenseMap<Value, ReadOp> leaders;
  sweep.walk([&](ReadOp read) {
    if (!read.getPicked().empty() || axisNames(builder, storedDims(read.getBuffer())) != axes)
      return;
    ReadOp &leader = leaders.try_emplace(read.getBuffer(), read).first->second;
    if (leader->getBlock() == read->getBlock() &&
        std::ranges::lexicographical_compare(leader.getOffsets(), read.getOffsets()))
      leader = read;
  });
  if (leaders.size() <= fewStreams)
    for (auto [buffer, read] : leaders)
      read.setLeading(true);
}

struct MarkStreams : impl::MarkStreamsBase<MarkStreams> {
  void runOnOperation() override {
    getOperation().walk([](SweepOp sweep) {
      markWrites(sweep);
      markReads(sweep);
    });
  }
};

} // namespace
} // namespace fusion::dist
