#include "spectral/slab.h"

#include "fusion/simd.h"
#include "sweep/launch.h"

#include <cstring>

namespace fusion::spectral {

static void add_zero(double *reals, Index count) {
  constexpr Index width = simd::lanes<Real2>;
#pragma GCC unroll 4
  for (Index i = 0; i + width <= count; i += width)
    simd::store(reals + i, simd::load<Real2>(reals + i) + 0.0);
  if (count % width != 0)
    reals[count - 1] += 0.0;
}

void SlabKernel::call(const Box &box, const View &view) const {
  if (const Interval row = box[dims.back()]; unsigns_zeros)
    for_each_point<1>(dims.first(dims.size() - 1), box, {&view}, [&](auto places) {
      const Index parts = bytes_of(element) / Index{sizeof(double)};
      add_zero(reinterpret_cast<double *>(places[0]) + row.begin * parts, row.size() * parts);
    });
  const int rank = static_cast<int>(dims.size());
  Array slab; // NOLINT(cppcoreguidelines-pro-type-member-init): kernels use no more than is set.
  slab.name = "a transform's slab";
  slab.element = element;
  slab.rank = rank;
  slab.origin = view.origin;
  Tile tile; // NOLINT(cppcoreguidelines-pro-type-member-init): only `rank` dimensions are used.
  tile.thread = omp_get_thread_num();
  tile.stream = false;
  tile.slab = &slab;
  for (int own = 0; own < rank; ++own) {
    slab.window[own] = tile.box[own] = box[dims[own]];
    slab.strides[own] = view.strides[dims[own]] / bytes_of(element);
  }
  if (sweep::keep_to_bounds(launch, tile.box, rank))
    sweep::call_outside_holes(launch, tile, rank);
}

void SlabKernel::fill(const Box &box, const View &view, Element held) const {
  const int last = dims.back();
  const Interval row = box[last];
  const auto for_each_row = [&](auto action) {
    for_each_point<1>(dims.first(dims.size() - 1), box, {&view},
                      [&](auto places) { action(places[0] + row.begin * bytes_of(held)); });
  };
  if (launch.bounds.size() > 0)
    for_each_row([&](std::byte *start) { std::memset(start, 0, row.size() * bytes_of(held)); });
  if (element == held)
    return call(box, view);

  // The reals go into the first half of each row, and are spread out from its end.
  View narrow = view;
  narrow.strides[last] = sizeof(double);
  narrow.origin += row.begin * Index{sizeof(double)};
  call(box, narrow);
  for_each_row([&](std::byte *start) {
    auto *parts = reinterpret_cast<double *>(start);
    for (Index i = row.size() - 1; i >= 0; --i) {
      parts[2 * i] = parts[i];
      parts[2 * i + 1] = 0;
    }
  });
}

} // namespace fusion::spectral
