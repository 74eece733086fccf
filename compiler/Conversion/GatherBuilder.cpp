#include "Conversion/GatherBuilder.h"

namespace fusion {

using namespace dist;

/// The buffers of a pick's indices, if those are steady.
static SmallVector<Value> tablesOf(field::PickOp pick, const Holdings &holdings) {
  if (!pick->hasAttr(steadyAttrName))
    return {};
  return llvm::map_to_vector(pick.getIndices(), [&](Value index) {
    Value table = holdings.buffers.at(index);
    bufferOf(table)->setAttr(steadyAttrName, UnitAttr::get(pick.getContext()));
    return table;
  });
}

GatherOp buildWholeCopy(OpBuilder &builder, Operation *user, Value source, ArrayAttr names) {
  OpBuilder declaring = declaringBuilder(user);
  Value target =
      createBuffer(declaring, user->getLoc(), bufferOf(source).getName() + ".whole",
                   Storage::computed, bufferOf(source).getType().getElement(), storedDims(source));
  bufferOf(target).setUnsplitAttr(names);
  return GatherOp::create(builder, user->getLoc(), target, source, ValueRange());
}

Value GatherBuilder::copyFor(field::PickOp pick, const Holdings &holdings) {
  Operation *loop = loopBetween(pick.getInput().getDefiningOp(), pick);
  OpBuilder builder(loop ? loop : pick.getOperation());
  GatherOp &shared = gathered[{pick.getInput(), pick.getAxes(), builder.getBlock()}];
  const bool takesAll = shared && shared.getIndices().empty();
  if (!shared)
    shared = buildWholeCopy(builder, pick, holdings.buffers.at(pick.getInput()), pick.getAxes());
  const SmallVector<Value> tables = tablesOf(pick, holdings);
  if (takesAll || tables.empty())
    shared.getIndicesMutable().clear();
  else
    shared.getIndicesMutable().append(tables);
  return shared.getTarget();
}

} // namespace fusion
