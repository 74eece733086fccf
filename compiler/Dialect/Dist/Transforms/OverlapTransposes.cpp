#include "Dialect/Dist/Effects.h"
#include "Dialect/Dist/Passes.h"
#include "Dialect/Dist/Steps.h"

namespace fusion::dist {

#define GEN_PASS_DEF_OVERLAPTRANSPOSES
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// How many ops to look back over. It bounds compile time.
constexpr int horizon = 200;

/// The last op that a redistribution must follow, if that is a chain that it can join.
SlicesOp writerOf(RedistributeOp move) {
  const Effects effects(move);
  Operation *op = move->getPrevNode();
  for (int seen = 0; op && !isBarrier(op) && seen < horizon; op = op->getPrevNode(), ++seen) {
    if (!Effects(op).conflictsWith(effects))
      continue;
    auto chain = dyn_cast<SlicesOp>(op);
    BufferOp source = bufferOf(move.getSource());
    const bool fits = chain && chosenLayout(chain) == chosenLayout(source) &&
                      source.getStorage() != Storage::computed &&
                      storedDims(source).size() == chain.getAxes().size() &&
                      llvm::none_of(*chain.getBody(), llvm::IsaPred<InvertOp, RedistributeOp>);
    return fits ? chain : SlicesOp();
  }
  return {};
}

struct OverlapTransposes : impl::OverlapTransposesBase<OverlapTransposes> {
  void runOnOperation() override {
    SmallVector<RedistributeOp> moves;
    getOperation().walk([&](RedistributeOp move) { moves.push_back(move); });
    for (RedistributeOp move : moves)
      if (SlicesOp chain = writerOf(move)) {
        move->moveBefore(chain.getBody(), chain.getBody()->end());
        explain(move, "each part of the transpose travels while the next is computed");
      }
  }
};

} // namespace
} // namespace fusion::dist
