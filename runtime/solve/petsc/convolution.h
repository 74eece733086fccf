// A filter, on one line, plane or box of its axes.
#pragma once

#include "solve/kernel_transform.h"

namespace fusion::solve::petsc {

/// The transforms that all the kernels of one filter share.
class Convolver {
public:
  explicit Convolver(std::vector<int> sizes);

  int points() const { return static_cast<int>(transform.values.size()); }
  /// The point that lies `distance` before another. Each is numbered as in an array.
  int behind(int point, int distance) const;
  /// How many steps a distance takes, or nothing if it takes more than one along some axis.
  std::optional<int> steps_in(int distance) const;

  std::vector<Number> spectrum_of(std::span<const Number> kernel);
  /// Each point has `width` values, as in `width_of`.
  void apply(std::span<const Number> spectrum, int width, const double *operand, double *result);

private:
  std::vector<int> sizes;
  KernelTransform transform;
};

/// What a filter's operand at some distance adds to its result.
struct Tap {
  int distance;
  Number weight;
};

/// A stencil of reach 1 that resembles a kernel. That of a derivative is its finite difference.
std::vector<Tap> nearest_taps(const Convolver &convolver, std::span<const Number> kernel);

} // namespace fusion::solve::petsc
