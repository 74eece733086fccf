// Fourier transforms of one line, plane or box of a filter's axes.
#pragma once

#include "solve/system.h"

#include <memory>

struct fftw_plan_s;

namespace fusion::solve {

/// In place, and not normalised. The bits depend only on the sizes and the values.
class KernelTransform {
public:
  explicit KernelTransform(const std::vector<int> &sizes);

  void forward();
  void backward();

  std::vector<Number> values; ///< In the order of an array. The plans hold its address.

private:
  using Plan = std::unique_ptr<fftw_plan_s, void (*)(fftw_plan_s *)>;

  Plan plan(const std::vector<int> &sizes, int sign);

  Plan there, back;
};

} // namespace fusion::solve
