#include "checkpoint/blow_up.h"

#include "core/elements.h"
#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace fusion {
namespace {

/// Zero times anything finite is zero, and times anything else is NaN.
template <class T>
bool are_finite(const T *values, Index count) {
  T sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
  for (Index i = 0; i < count; ++i)
    sum += 0 * values[i];
  return sum == 0;
}

template <class T>
std::optional<BlowUp> find_among(std::size_t field, const Array &like, const Box &box,
                                 std::span<const std::byte> data) {
  const auto *values = reinterpret_cast<const T *>(data.data());
  const auto count = static_cast<Index>(data.size() / sizeof(T));
  if (are_finite(values, count))
    return std::nullopt;
  const Index parts = parts_in(like.element);
  const auto is_finite = [](T value) { return std::isfinite(value); };
  Index number = (std::find_if_not(values, values + count, is_finite) - values) / parts;
  BlowUp found = {field, {}, {values[parts * number], values[parts * (number + 1) - 1]}};
  for (int dim = like.rank - 1; dim >= 0; number /= box[dim--].size())
    found.point[dim] = box[dim].begin + number % box[dim].size();
  return found;
}

} // namespace

std::optional<BlowUp> BlowUp::find(std::size_t field, const Array &like, const Box &box,
                                   std::span<const std::byte> data) {
  if (like.element < Element::real)
    return std::nullopt;
  return (is_single(like.element) ? find_among<float> : find_among<double>)(field, like, box, data);
}

std::string BlowUp::describe(const Domain &domain, const Array &like) const {
  std::vector<std::string> indices, coordinates;
  for (int dim = 0; dim < like.rank; ++dim) {
    const Axis &axis = domain.axis(like, dim);
    indices.push_back(fmt::format("{}: {}", axis.name, point[dim]));
    coordinates.push_back(
        fmt::format("{} = {:.6g}", axis.name, axis.coordinate(like.dims[dim].points, point[dim])));
  }
  std::string text = parts_in(like.element) == 2 ? show(value) : show(value.re);
  if (like.rank > 0)
    text += fmt::format(" at point [{}], where {},", join(indices, ", "), join(coordinates, ", "));
  return text;
}

} // namespace fusion
