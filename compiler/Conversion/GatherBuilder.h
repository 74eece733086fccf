// Copies of arrays that are whole along the axes of a pick or an interpolation.
#pragma once

#include "Conversion/StageBuilder.h"

namespace fusion {

/// Gathers all of `source` along some axes, at the builder's place.
dist::GatherOp buildWholeCopy(OpBuilder &builder, Operation *user, Value source, ArrayAttr names);

/// What a loop does not change is gathered before it, and picks in one block share a gather.
class GatherBuilder {
public:
  /// The copy that a pick reads in place of its input's buffer.
  Value copyFor(field::PickOp pick, const Holdings &holdings);

private:
  DenseMap<std::tuple<Value, Attribute, Block *>, dist::GatherOp> gathered;
};

} // namespace fusion
