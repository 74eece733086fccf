#include "Dialect/Dist/Copies.h"
#include "Dialect/Dist/Passes.h"

namespace fusion::dist {

#define GEN_PASS_DEF_INSERTREDISTRIBUTIONS
#include "Dialect/Dist/Passes.h.inc"

namespace {

/// Makes the buffers and views of each layout as they are asked for. The first takes the original.
class Cloner {
public:
  Value bufferIn(Value original, int64_t layout) {
    auto &known = buffers[original];
    if (Value copy = known.lookup(layout))
      return copy;
    BufferOp buffer = bufferOf(original);
    OpBuilder builder(buffer);
    if (!known.empty()) {
      if (!buffer.getGroup())
        buffer.setGroup(groups++);
      buffer = cast<BufferOp>(builder.clone(*buffer));
    }
    buffer->setAttr(layoutAttrName, builder.getI64IntegerAttr(layout));
    return known[layout] = buffer;
  }

  Value operandIn(Value operand, int64_t layout) {
    auto view = operand.getDefiningOp<ViewOp>();
    if (!view)
      return bufferIn(operand, layout);
    Value &known = views[{operand, layout}];
    if (!known) {
      auto parts = llvm::map_to_vector(view->getOperands(), [&](Value part) {
        return storedDims(part).empty() ? part : bufferIn(part, layout);
      });
      OpBuilder builder(view);
      known = ViewOp::create(builder, view.getLoc(), view.getType(), parts[0],
                             ValueRange(parts).drop_front());
    }
    return known;
  }

private:
  DenseMap<Value, DenseMap<int64_t, Value>> buffers;
  DenseMap<std::pair<Value, int64_t>, Value> views;
  int64_t groups = 0;
};

struct Move {
  Value buffer;
  int64_t from, to;
  OpBuilder::InsertPoint place;
};

void insert(func::FuncOp function, const Axes &axes, Cloner &cloner) {
  SmallVector<Move> moves;
  SmallVector<std::pair<OpOperand *, int64_t>> uses;
  Copies(function, axes)
      .follow([](Operation *op) { return chosenLayout(op).getInt(); },
              [&](Value buffer, int64_t from, int64_t to, OpBuilder::InsertPoint place, double) {
                moves.push_back({buffer, from, to, place});
              },
              [&](Operation *, const Access &access, int64_t layout, double) {
                if (access.operand)
                  uses.emplace_back(access.operand, layout);
              });
  for (auto [operand, layout] : uses)
    operand->set(cloner.operandIn(operand->get(), layout));
  OpBuilder builder(function);
  for (const Move &move : moves) {
    builder.restoreInsertionPoint(move.place);
    Block &block = *move.place.getBlock();
    const auto place = move.place.getPoint();
    // A terminator has no place in the spec.
    Operation &next = place == block.end() || place->hasTrait<OpTrait::IsTerminator>()
                          ? *block.getParentOp()
                          : *place;
    RedistributeOp::create(builder, next.getLoc(), cloner.bufferIn(move.buffer, move.to),
                           cloner.bufferIn(move.buffer, move.from));
  }
  function.walk([](ViewOp view) {
    if (view->use_empty())
      view.erase();
  });
  // In another layout a rank reads other points than those that it would have fetched.
  function.walk([](GatherOp gather) {
    if (bufferOf(gather.getTarget()).getGroup())
      gather.getIndicesMutable().clear();
  });
}

struct InsertRedistributions : impl::InsertRedistributionsBase<InsertRedistributions> {
  void runOnOperation() override {
    Axes axes(getOperation());
    Cloner cloner;
    for (auto function : getOperation().getOps<func::FuncOp>())
      insert(function, axes, cloner);
  }
};

} // namespace
} // namespace fusion::dist
