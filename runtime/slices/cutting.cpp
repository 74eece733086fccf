#include "slices/cutting.h"

#include "fusion/simd.h"

#include <numeric>

namespace fusion::slices {
namespace {

using sweep::Sizes;

/// A slice keeps so many points of a row together if it can, for the vectors and the prefetchers.
constexpr Index long_run = 32;
/// With fewer slices than this for each thread, some would wait long for the others.
constexpr Index slices_a_thread = 8;

Index parts_of(Index size, Index part) { return (size + part - 1) / part; }

class Cutter {
public:
  Cutter(const Chain &chain, const Box &share, int threads, const sweep::Tuning &tuning)
      : chain(chain), rank(chain.rank()), threads(threads), tuning(tuning) {
    for (int dim = 0; dim < rank; ++dim)
      sizes[dim] = share[dim].size();
  }

  /// The steps from one on that slabs tie together.
  Interval link_from(Index first) const {
    Interval link = {first, first + 1};
    for (Index step = first; step < link.end; ++step)
      for (const Slab &slab : chain.slabs)
        if (slab.steps.first == step)
          link.end = std::max<Index>(link.end, slab.steps.last + 1);
    return link;
  }

  /// Whether some steps can keep all threads busy with slices.
  bool can_share(Interval steps) const {
    for (Index step = steps.begin; step < steps.end; ++step)
      if (chain.steps[step].is_collective)
        return false;
    const Index team = threads_for(steps), slices = count(smallest(steps, simd::line));
    return 4 * slices >= 3 * team * parts_of(slices, team) || tuning.forced_points % 2 == 1;
  }

  /// Whether a pass gains from taking the next link too.
  bool should_join(Interval pass, Interval link) const {
    const Interval both = {pass.begin, link.end};
    if (!can_share(both))
      return false;
    const Index bytes = least_bytes(both);
    return bytes <= std::max({sweep::tiles_in_last_cache * tuning.tile_bytes, least_bytes(pass),
                              least_bytes(link)});
  }

  Pass pass_of(Interval steps, bool has_slabs) const {
    Pass pass = {steps, sizes, 1, threads_for(steps), {}, 0};
    if (!chain.steps[steps.begin].is_collective)
      pass.slice = slice_of(steps, pass.threads);
    pass.slices = count(pass.slice);
    pass.threads = static_cast<int>(std::min<Index>(pass.threads, pass.slices));
    if (has_slabs)
      pass.bytes = lodge(slabs_in(steps), pass.slice, pass.slabs);
    return pass;
  }

  std::vector<std::size_t> slabs_in(Interval steps) const {
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < chain.slabs.size(); ++number)
      if (const int first = chain.slabs[number].steps.first;
          first >= steps.begin && first < steps.end)
        numbers.push_back(number);
    return numbers;
  }

  /// Gives the bytes that they take.
  Index lodge(const std::vector<std::size_t> &numbers, const Sizes &slice,
              std::vector<Lodging> &lodgings) const {
    for (const std::size_t number : numbers) {
      Array &array = lodgings.emplace_back(Lodging{number, chain.slabs[number].model, 0}).array;
      for (int dim = 0; dim < array.rank; ++dim) {
        const Dim &along = array.dims[dim];
        array.window[dim] = {-along.low_margin,
                             slice[chain.position_of(along.axis)] + along.high_margin};
      }
      choose_strides(array);
    }
    std::vector<Tenant> tenants;
    tenants.reserve(lodgings.size());
    for (Lodging &lodging : lodgings)
      tenants.push_back({&lodging.array, chain.slabs[lodging.slab].steps});
    const Placement placement = place(tenants, 1);
    for (std::size_t i = 0; i < lodgings.size(); ++i)
      lodgings[i].offset = placement.offsets[i];
    return lodgings.empty() ? 0 : placement.bytes;
  }

  Sizes sizes{};

private:
  DimSet whole_of(Interval steps) const {
    if (steps.size() == 1)
      return chain.steps[steps.begin].indivisible;
    DimSet whole;
    for (Index step = steps.begin; step < steps.end; ++step)
      whole |= chain.steps[step].whole;
    return whole;
  }

  Index points_in(const Sizes &slice) const {
    return std::accumulate(slice.begin(), slice.begin() + rank, Index{1}, std::multiplies());
  }

  Index count(const Sizes &slice) const {
    Index slices = 1;
    for (int dim = 0; dim < rank; ++dim)
      slices *= parts_of(sizes[dim], slice[dim]);
    return slices;
  }

  int threads_for(Interval steps) const {
    Index cost = 0;
    for (Index step = steps.begin; step < steps.end; ++step)
      cost += chain.steps[step].cost;
    return points_in(sizes) * cost < tuning.thread_work ? 1 : threads;
  }

  /// What a point has in use at once.
  Index bytes_of_point(Interval steps) const {
    Index most = 1;
    for (Index step = steps.begin; step < steps.end; ++step) {
      Index bytes = chain.steps[step].bytes;
      for (const Slab &slab : chain.slabs)
        if (slab.steps.first <= step && step <= slab.steps.last)
          bytes += bytes_of(slab.model.element);
      most = std::max(most, bytes);
    }
    return most;
  }

  /// The innermost dimension that may be cut keeps a run of points. If rows are whole, that gives
  /// a bundle its lines, which other whole dimensions may give already.
  Sizes smallest(Interval steps, Index run) const {
    const DimSet whole = whole_of(steps);
    Sizes slice = sizes;
    for (int dim = rank - 1; dim >= 0; --dim) {
      if (!whole[dim])
        slice[dim] = std::min(sizes[dim], run);
      if (dim < rank - 1 || !whole[dim])
        run = parts_of(run, slice[dim]);
    }
    return slice;
  }

  Index least_bytes(Interval steps) const {
    return points_in(smallest(steps, long_run)) * bytes_of_point(steps);
  }

  /// Grows the smallest slice from the innermost dimension outwards.
  Sizes slice_of(Interval steps, int team) const {
    const DimSet whole = whole_of(steps);
    const Index wanted = team > 1 ? slices_a_thread * team : 1;
    Sizes slice = smallest(steps, long_run);
    for (Index run = long_run / 2; run >= simd::line && count(slice) < wanted; run /= 2)
      slice = smallest(steps, run);
    const Index most =
        std::min(tuning.tile_bytes / bytes_of_point(steps), points_in(sizes) / wanted);
    for (int dim = rank - 1; dim >= 0; --dim) {
      if (whole[dim])
        continue;
      const Index size =
          std::min(sizes[dim], slice[dim] * std::max<Index>(most / points_in(slice), 1));
      const Index unit = slice[dim] >= simd::line ? simd::line : 1;
      const Index even = parts_of(parts_of(sizes[dim], parts_of(sizes[dim], size)), unit) * unit;
      slice[dim] = std::min(sizes[dim], tuning.forced_points > 0 ? tuning.forced_points : even);
    }
    return slice;
  }

  const Chain &chain;
  int rank, threads;
  const sweep::Tuning &tuning;
};

} // namespace

int Chain::position_of(int axis) const {
  return static_cast<int>(std::ranges::find(dims, axis, &Dim::axis) - dims.begin());
}

Cutting::Cutting(const Chain &chain, const Box &share, int threads, const sweep::Tuning &tuning)
    : box(share) {
  const Cutter cutter(chain, share, threads, tuning);
  const bool is_empty = volume(chain.rank(), share) == 0;
  const Index count = std::ssize(chain.steps);
  std::vector<std::size_t> whole_slabs;
  for (Index first = 0; first < count;) {
    Interval steps = cutter.link_from(first);
    if (!is_empty && cutter.can_share(steps)) {
      for (Interval next; steps.end < count; steps.end = next.end)
        if (next = cutter.link_from(steps.end); !cutter.should_join(steps, next))
          break;
      passes.push_back(cutter.pass_of(steps, true));
    } else {
      std::ranges::copy(cutter.slabs_in(steps), std::back_inserter(whole_slabs));
      for (Index step = steps.begin; step < steps.end; ++step)
        passes.push_back(is_empty ? Pass{{step, step + 1}, {}, 0, 0, {}, 0}
                                  : cutter.pass_of({step, step + 1}, false));
    }
    first = steps.end;
  }
  shared_bytes = cutter.lodge(whole_slabs, cutter.sizes, shared);
}

Index Cutting::bytes() const {
  Index most = 0;
  for (const Pass &pass : passes)
    most = std::max(most, pass.threads * pass.bytes);
  return shared_bytes + most;
}

} // namespace fusion::slices
