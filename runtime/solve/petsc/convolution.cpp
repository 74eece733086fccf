#include "solve/petsc/convolution.h"

namespace fusion::solve::petsc {

Convolver::Convolver(std::vector<int> axis_sizes)
    : sizes(std::move(axis_sizes)), transform(sizes) {}

int Convolver::behind(int point, int distance) const {
  int result = 0, stride = 1;
  for (auto size = sizes.rbegin(); size != sizes.rend(); stride *= *size++)
    result += (point / stride % *size - distance / stride % *size + *size) % *size * stride;
  return result;
}

std::optional<int> Convolver::steps_in(int distance) const {
  int steps = 0;
  for (auto size = sizes.rbegin(); size != sizes.rend(); distance /= *size++) {
    const int along = std::min(distance % *size, *size - distance % *size);
    if (along > 1)
      return {};
    steps += along;
  }
  return steps;
}

std::vector<Number> Convolver::spectrum_of(std::span<const Number> kernel) {
  for (int i = 0; i < points(); ++i)
    transform.values[i] = kernel[i] / static_cast<double>(points());
  transform.forward();
  return transform.values;
}

void Convolver::apply(std::span<const Number> spectrum, int width, const double *operand,
                      double *result) {
  std::vector<Number> &buffer = transform.values;
  for (int i = 0; i < points(); ++i)
    buffer[i] = {operand[width * i], width == 2 ? operand[2 * i + 1] : 0};
  transform.forward();
  for (int i = 0; i < points(); ++i)
    buffer[i] *= spectrum[i];
  transform.backward();
  for (int i = 0; i < points(); ++i) {
    result[width * i] = buffer[i].real();
    if (width == 2)
      result[2 * i + 1] = buffer[i].imag();
  }
}

std::vector<Tap> nearest_taps(const Convolver &convolver, std::span<const Number> kernel) {
  std::vector<Tap> taps;
  Number left_out = 0;
  double near = 0, all = 0;
  for (int distance = 0; distance < convolver.points(); ++distance) {
    const Number weight = kernel[distance];
    all += std::abs(weight);
    left_out += weight;
    if (const std::optional<int> steps = convolver.steps_in(distance)) {
      // Fejér's window, which keeps a positive multiplier positive.
      taps.push_back({distance, weight / static_cast<double>(1 << *steps)});
      near += std::abs(weight);
      left_out -= taps.back().weight;
    }
  }
  // A narrow kernel keeps its effect on a constant. A wide one is more like a mean.
  if (near > all / 2)
    taps[0].weight += left_out;
  return taps;
}

} // namespace fusion::solve::petsc
