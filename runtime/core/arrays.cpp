#include "core/arrays.h"

#include "core/error.h"
#include "core/strided.h"
#include "core/text.h"

#include <fmt/format.h>

namespace fusion {
namespace {

/// Beyond any machine, and far enough from overflow that strides and offsets are exact.
constexpr double most_bytes = 0x1p50;

void require_addressable(const Array &array) {
  auto bytes = static_cast<double>(bytes_of(array.element));
  for (int dim = 0; dim < array.rank; ++dim)
    bytes *= static_cast<double>(array.window[dim].size());
  if (bytes > most_bytes)
    throw Error(fmt::format("'{}' would take {} of memory on one rank; use smaller sizes",
                            array.name, show_bytes(bytes)));
}

} // namespace

Array &Arrays::declare(Text name, Element element, int layout, Items<Dim> dims, Lifetime lifetime) {
  if (dims.size() > max_rank)
    throw Error(fmt::format("'{}' has {} axes; the most is {}", name, dims.size(), max_rank));
  Array &array = arrays.emplace_back();
  array.name = name;
  array.element = element;
  array.layout = layout;
  array.rank = static_cast<int>(dims.size());
  std::ranges::copy(dims, array.dims);
  homeless.push_back({&array, lifetime});
  return array;
}

std::vector<Index> Arrays::margins() const {
  std::vector<Index> margins(domain.axes.size());
  for (const Array &array : arrays)
    for (const Dim &dim : std::span(array.dims, array.rank))
      margins[dim.axis] = std::max(margins[dim.axis], dim.low_margin + dim.high_margin);
  return margins;
}

void Arrays::allocate(int threads) {
  domain.communicator().together([&] { allocate_here(threads); });
  homeless.clear();
}

void Arrays::allocate_here(int threads) {
  const std::size_t first = arrays.size() - homeless.size();
  for (std::size_t i = first; i < arrays.size(); ++i) {
    domain.deal(arrays[i]);
    require_addressable(arrays[i]);
    choose_strides(arrays[i]);
  }
  const Placement placement = place(homeless, threads);
  std::byte *block = memory.reserve(placement.bytes);
  for (std::size_t i = first; i < arrays.size(); ++i) {
    Array &array = arrays[i];
    std::byte *start = block + placement.offsets[i - first];
    array.origin = start;
    array.origin = start - (View(array).at(array.rank, array.window) - start);
    first_touch(start, span_of(array) * bytes_of(array.element));
  }
}

} // namespace fusion
