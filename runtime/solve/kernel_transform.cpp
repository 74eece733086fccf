#include "solve/kernel_transform.h"

#include <fftw3.h>
#include <numeric>

namespace fusion::solve {

KernelTransform::KernelTransform(const std::vector<int> &sizes)
    : values(std::reduce(sizes.begin(), sizes.end(), Index{1}, std::multiplies())),
      there(plan(sizes, FFTW_FORWARD)), back(plan(sizes, FFTW_BACKWARD)) {}

KernelTransform::Plan KernelTransform::plan(const std::vector<int> &sizes, int sign) {
  // Even an estimate would use what FFTW has learnt by timing other transforms.
  fftw_forget_wisdom();
  auto *data = reinterpret_cast<fftw_complex *>(values.data());
  return {
      fftw_plan_dft(static_cast<int>(sizes.size()), sizes.data(), data, data, sign, FFTW_ESTIMATE),
      fftw_destroy_plan};
}

void KernelTransform::forward() { fftw_execute(there.get()); }

void KernelTransform::backward() { fftw_execute(back.get()); }

} // namespace fusion::solve
