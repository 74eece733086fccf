#include "core/placement.h"

#include "core/strided.h"

#include <algorithm>
#include <numeric>

namespace fusion {
namespace {

/// Padding a row of fewer vectors could waste more than a tenth of it.
constexpr Index shortest_padded_row = 8;
/// Rows or planes that are a multiple of this many bytes apart crowd into a few cache sets.
constexpr Index critical_stride = 2048;
/// Enough to align a vector of the widest elements. As much is left free round each array, so that
/// a vector load that hangs over its end is harmless.
constexpr Index alignment = 128;

/// As many as the widest vector has lanes.
Index aligned_elements(const Array &array) { return is_single(array.element) ? 16 : 8; }

Index round_up(Index value, Index step) { return (value + step - 1) / step * step; }

bool overlap(Lifetime a, Lifetime b) {
  return a.first < 0 || b.first < 0 || (a.first <= b.last && b.first <= a.last);
}

/// The first offset from `lowest` at which the `number`th array may start. Kernels stream through
/// many arrays at equal offsets, so each is shifted within the periods of the L1 and L2 caches.
Index staggered(Index lowest, Index bytes, Index number) {
  constexpr Index shift = 4096 + 5 * alignment;
  for (const Index period : {65536, 4096})
    if (bytes >= 16 * period)
      return round_up(lowest + period - number * shift % period, period) - period +
             number * shift % period;
  return lowest;
}

/// The bytes before the window's first element that align its first row.
Index lead_of(const Array &array) {
  const Index first = array.rank == 0 ? 0 : array.window[array.rank - 1].begin;
  return (first & (aligned_elements(array) - 1)) * bytes_of(array.element);
}

} // namespace

void choose_strides(Array &array) {
  Index stride = 1;
  for (int dim = array.rank - 1; dim >= 0; --dim) {
    array.strides[dim] = stride;
    stride *= array.window[dim].size();
    if (dim == array.rank - 1 && stride >= shortest_padded_row * aligned_elements(array))
      stride = round_up(stride, aligned_elements(array));
    if (stride == 0 || stride * bytes_of(array.element) % critical_stride != 0)
      continue;
    if (!array.nests || dim == array.rank - 1)
      stride += aligned_elements(array);
    else if (constexpr Index fewest_rows = 16; array.window[dim].size() >= fewest_rows)
      stride += array.strides[dim];
  }
}

Lifetime joined(Lifetime a, Lifetime b) {
  if (a.first < 0 || b.first < 0)
    return a.first == b.first ? a : forever;
  return {std::min(a.first, b.first), std::max(a.last, b.last)};
}

Index span_of(const Array &array) {
  if (volume(array.rank, array.window) == 0)
    return 0;
  Index last = 0;
  for (int dim = 0; dim < array.rank; ++dim)
    last += (array.window[dim].size() - 1) * array.strides[dim];
  return last + 1;
}

Placement place(std::span<const Tenant> tenants, int threads) {
  std::vector<Index> sizes;
  for (const Tenant &tenant : tenants) {
    const Array &array = *tenant.array;
    const Index elements = array.rank == 0 ? threads * partial_stride : span_of(array);
    sizes.push_back(round_up(lead_of(array) + elements * bytes_of(array.element), alignment) +
                    alignment);
  }
  // First fit, largest first, leaves few gaps.
  std::vector<std::size_t> order(tenants.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(-sizes[i], i); });

  std::vector<Index> starts(tenants.size());
  std::vector<std::size_t> placed; // By rising start.
  Placement placement{std::vector<Index>(tenants.size()), alignment};
  for (const std::size_t i : order) {
    const auto number = static_cast<Index>(placed.size());
    Index start = staggered(alignment, sizes[i], number);
    for (const std::size_t other : placed) {
      const Index end = starts[other] + sizes[other];
      if (overlap(tenants[i].lifetime, tenants[other].lifetime) && start < end &&
          starts[other] < start + sizes[i])
        start = staggered(end, sizes[i], number);
    }
    starts[i] = start;
    placed.insert(
        std::ranges::upper_bound(placed, start, {}, [&](std::size_t j) { return starts[j]; }), i);
    placement.offsets[i] = start + lead_of(*tenants[i].array);
    placement.bytes = std::max(placement.bytes, start + sizes[i]);
  }
  return placement;
}

} // namespace fusion
