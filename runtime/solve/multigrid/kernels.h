// The loops along rows. Each may read to the end of a vector, but changes only `count` elements.
#pragma once

#include "solve/multigrid/mesh.h"
#include "spectral/lookahead.h"

namespace fusion::solve::multigrid {

struct Product {
  Slot weight, value;
};
using Products = std::vector<Product>;

/// `out = (start + sign * sum of products) / divisor`, or zero where the divisor is. Nearly all of
/// multigrid is this, with one list of products or another.
template <class Weight, class Value>
struct Sum {
  Value *out;
  Index count;
  const Weight *const *weights;
  const Value *const *values;
  std::span<const Product> products; ///< At most `most_offsets`.
  int sign = 1;
  const Value *start = nullptr, *divisor = nullptr;
};

/// What the calling thread's sums fetch as they go. Their own runs are too many and too short for
/// the processor to foresee.
spectral::Lookahead::Cursor &lookahead();

void evaluate(const Sum<float, float> &sum);
void evaluate(const Sum<double, double> &sum);
void evaluate(const Sum<float, double> &sum);

/// The sum of some runs. It is left in `room`, which is written to the end of a vector, unless it
/// is one of the runs.
const double *total(double *room, const double *const *rows, std::span<const Slot> slots,
                    Index count);

/// `to = factor * from`.
void scale(float *to, const double *from, double factor, Index count);
void scale(double *to, const double *from, double factor, Index count);
void scale(double *to, const float *from, double factor, Index count);
/// `to += factor * from`.
void add(double *to, const double *from, double factor, Index count);
void add(double *to, const float *from, double factor, Index count);
/// `values = factor * (values - amount)`.
void shift(double *values, double amount, double factor, Index count);

double dot(const double *a, const double *b, Index count);
double sum(const double *values, Index count);
double sum_of_magnitudes(const double *values, Index count);

/// Solves with the factors of a band matrix, which has `width` diagonals on each side and inverses
/// on its own. `values` has as many zeros past each end.
void substitute(double *values, const double *band, Index size, Index width);

/// Between points in their own order and the halves of a line. These read only what they copy.
void split(float *even, float *odd, const float *from, Index count);
void split(double *even, double *odd, const double *from, Index count);
void merge(float *to, const float *even, const float *odd, Index count);
void merge(double *to, const double *even, const double *odd, Index count);

} // namespace fusion::solve::multigrid
