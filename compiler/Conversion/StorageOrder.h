// Chooses the storage order of temporaries, which is also the loop order of their stages.
#pragma once

#include "Conversion/StageBuilder.h"

namespace fusion {

/// `order` names each of the axes.
field::Dims inOrder(ArrayRef<field::Dim> dims, ArrayAttr order);

class StorageOrder {
public:
  explicit StorageOrder(ModuleOp module);

  /// That of a full-size buffer that the value reads, or else that of the largest fields.
  field::Dims of(Value value, const Holdings &holdings) const;

  /// That of `model`, with the axes that it lacks outermost.
  field::Dims like(ArrayAttr model, ArrayRef<field::Dim> dims) const;

private:
  field::Dims byRank(ArrayRef<field::Dim> dims) const;

  DenseMap<StringAttr, size_t> ranks;
};

} // namespace fusion
