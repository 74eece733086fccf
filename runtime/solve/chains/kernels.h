// The arithmetic of chains, on memory that is laid out for it. Any thread may call these, and every
// width of vector gives the same bits.
#pragma once

#include "solve/banded/band.h"
#include "solve/chains/chains.h"

namespace fusion::solve::chains {

/// One diagonal of B or C, for a group of velocities. It has a cell for each point of a chain.
struct Strand {
  const double *weights;
  banded::CellForm cell;
  const Figure &figure;
  const std::vector<Figure::Read> &reads;
  Index block; ///< The complex cells that a vector of eliminated unknowns has for each position.
  int vector_bits;
};

/// Takes `B phi` from a vector, which starts at the row's unknown.
void subtract_sources(const Strand &strand, const Number *phi, double *vector);
/// Adds `C g` to a complex cell for each point. The vector starts at the column's unknown.
void add_moments(const Strand &strand, const double *vector, double *sums);
/// Adds up the lanes of complex cells.
void add_lanes(const double *cells, int lanes, Index count, Number *totals);

/// Multiplies rows of a matrix by a vector. `forms` has for each of its numbers `re, -im`, and then
/// for each `im, re`.
void multiply_rows(const Number *rows, Index count, Index columns,
                   std::array<const double *, 2> forms, Number *results);

} // namespace fusion::solve::chains
