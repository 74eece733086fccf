// Which steps share a pass through memory, and how each pass cuts a rank's share into slices.
// Planning it allocates nothing and needs no MPI.
#pragma once

#include "core/placement.h"
#include "fusion/slices.h"
#include "sweep/tiling.h"

#include <bitset>

namespace fusion::slices {

/// Some of the dimensions of a chain.
using DimSet = std::bitset<max_rank>;

struct Step {
  DimSet whole, indivisible;
  Index cost, bytes;
  bool is_collective; ///< It takes all its points in one call, from one thread.
};

struct Slab {
  Array model; ///< With no boxes.
  Lifetime steps;
};

/// What was declared.
struct Chain {
  std::vector<Dim> dims;
  std::vector<Step> steps;
  std::vector<Slab> slabs;

  int rank() const { return static_cast<int>(dims.size()); }
  int position_of(int axis) const;
};

/// A slab's place in some memory. Its window is that of a slice whose indices begin at 0.
struct Lodging {
  std::size_t slab;
  Array array;
  Index offset;
};

struct Pass {
  Interval steps;
  sweep::Sizes slice; ///< The size of a slice, along each of the chain's dimensions.
  Index slices;
  int threads;
  std::vector<Lodging> slabs; ///< Each thread has its own.
  Index bytes;                ///< Of those of one thread.
};

struct Cutting {
  Cutting(const Chain &chain, const Box &share, int threads, const sweep::Tuning &tuning);

  /// The shared slabs, and then those of each thread.
  Index bytes() const;

  Box box;
  std::vector<Pass> passes;
  /// Slabs that hold the whole share. Their steps have too few slices for the threads, or one of
  /// them is collective, so they run one after another.
  std::vector<Lodging> shared;
  Index shared_bytes = 0;
};

} // namespace fusion::slices
