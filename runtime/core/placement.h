// Where arrays lie in memory. Planning it allocates nothing and needs no MPI.
#pragma once

#include "fusion/array.h"

#include <span>
#include <vector>

namespace fusion {

/// Sets the strides of an array from its window. The product of its extents must not overflow.
void choose_strides(Array &array);

/// How many elements lie from the window's first to its last, padding included.
Index span_of(const Array &array);

/// The lifetime of memory that serves both.
Lifetime joined(Lifetime a, Lifetime b);

struct Tenant {
  Array *array;
  Lifetime lifetime;
};

struct Placement {
  std::vector<Index> offsets; ///< Of each window's first element, in bytes from a page's start.
  Index bytes;
};

/// Puts arrays in one block. Those whose lives do not overlap may share memory; large ones start
/// in different cache sets. An array with no dimensions has room for `threads` partials.
Placement place(std::span<const Tenant> tenants, int threads);

} // namespace fusion
