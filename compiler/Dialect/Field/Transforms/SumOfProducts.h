// Recognises sums in which every term is a product.
#pragma once

#include "Dialect/Field/Transforms/Invariance.h"

namespace fusion::field {

struct SumOfProducts {
  struct Term {
    MapOp product;
    bool subtracted;
  };

  SmallVector<Term> terms;  ///< From left to right; there are at least two.
  SmallVector<MapOp> nodes; ///< The sums and the products.
};

/// Matches an operand of `user`, if all the sums and products in it serve only `user` and can be
/// rearranged at its place.
std::optional<SumOfProducts> matchSumOfProducts(Value operand, MapOp user,
                                                const Invariance &invariance);

} // namespace fusion::field
