#include "checkpoint/blow_up.h"

#include "core/text.h"
#include "io/relay.h"

#include <atomic>
#include <cmath>
#include <fmt/format.h>

namespace fusion {
namespace {

using Word [[gnu::may_alias]] = std::uint64_t;

/// Adding one to an exponent of all ones carries into the sign's place.
constexpr std::uint64_t exponent = 0x7ffULL << 52, carry = 1ULL << 52;

bool scan(const Word *from, Index count) {
  std::uint64_t seen = 0;
#pragma omp simd reduction(| : seen) simdlen(8)
  for (Index i = 0; i < count; ++i)
    seen |= (from[i] & exponent) + carry;
  return seen >> 63 == 0;
}

bool scan_and_copy(const Word *from, Word *to, Index count) {
  std::uint64_t seen = 0;
#pragma omp simd reduction(| : seen) simdlen(8)
  for (Index i = 0; i < count; ++i)
    seen |= ((to[i] = from[i]) & exponent) + carry;
  return seen >> 63 == 0;
}

struct Culprit {
  std::array<Index, max_rank> point;
  Complex value;
};

std::vector<Culprit> first_culprit(const Array &array) {
  const View view(array);
  const Box &box = array.owned;
  for (Index number = 0, points = volume(array.rank, box); number < points; ++number) {
    Culprit culprit = {};
    Box here = box;
    for (Index dim = array.rank - 1, rest = number; dim >= 0; rest /= box[dim--].size())
      here[dim].begin = culprit.point[dim] = box[dim].begin + rest % box[dim].size();
    const auto *parts = reinterpret_cast<const double *>(view.at(array.rank, here));
    culprit.value = {parts[0], array.element == Element::complex ? parts[1] : 0};
    if (!std::isfinite(culprit.value.re) || !std::isfinite(culprit.value.im))
      return {culprit};
  }
  return {};
}

std::string describe(const Domain &domain, const Array &array, const Culprit &culprit) {
  std::vector<std::string> indices, coordinates;
  for (int dim = 0; dim < array.rank; ++dim) {
    const Axis &axis = domain.axis(array, dim);
    const Index index = culprit.point[dim];
    indices.push_back(fmt::format("{}: {}", axis.name, index));
    coordinates.push_back(
        fmt::format("{} = {:.6g}", axis.name, axis.coordinate(array.dims[dim].points, index)));
  }
  const std::string value =
      array.element == Element::complex ? show(culprit.value) : show(culprit.value.re);
  return array.rank == 0 ? value
                         : fmt::format("{} at point [{}], where {},", value, join(indices, ", "),
                                       join(coordinates, ", "));
}

} // namespace

bool is_finite(const Array &array, const View *target) {
  const View source(array);
  if (array.element < Element::real) {
    if (target)
      copy(array.element, array.rank, array.owned, *target, source);
    return true;
  }
  const Index bytes = bytes_of(array.element), words = bytes / Index{sizeof(Word)};
  std::atomic<bool> finite = true;
  for_each_row<2>(array.rank, array.owned, {&source, target ? target : &source}, Order::any,
                  [&](Index length, std::array<Row, 2> rows) {
                    const auto [from, to] = rows;
                    const Index run = from.stride == bytes && to.stride == bytes ? length : 1;
                    for (Index i = 0; i < length; i += run)
                      if (!(target ? scan_and_copy(&from.at<Word>(i), &to.at<Word>(i), run * words)
                                   : scan(&from.at<Word>(i), run * words)))
                        finite = false;
                  });
  return finite;
}

Error blow_up(const Domain &domain, const Array &array, Text name, Index step, double time,
              Site site) {
  std::vector<Culprit> culprits = relay::gather(domain.communicator(), first_culprit(array));
  std::string what;
  if (domain.communicator().is_root())
    what = describe(domain, array, std::ranges::min(culprits, {}, &Culprit::point));
  relay::tell(domain.communicator(), what);
  return Error(fmt::format("the run has blown up: field '{}' is {} at step {} (t = {:.6g})", name,
                           what, step, time),
               site);
}

} // namespace fusion
