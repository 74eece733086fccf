#include "plan/counts.h"

#include "comm/collectives.h"
#include "comm/halo_exchange.h"
#include "comm/halo_route.h"
#include "comm/packing.h"
#include "comm/pooling.h"
#include "core/placement.h"
#include "core/strided.h"

namespace fusion {
namespace {

/// Adds up the messages whose sizes `sent` gives for a rank.
template <class Sent>
Traffic total(Domain &domain, std::span<const Kind> kinds, Sent sent) {
  Traffic traffic;
  for (const Kind kind : kinds)
    for (const Index bytes : sent(kind.rank)) {
      traffic.bytes += kind.count * bytes;
      traffic.messages += kind.count * domain.communicator().message_of(bytes).messages;
    }
  return traffic;
}

Index bytes_in(const Array &array, const Box &box) {
  return volume(array.rank, box) * bytes_of(array.element);
}

Traffic count_tiles(Domain &domain, int layout, const Pooling &pooling, const Array &target) {
  return total(domain, kinds_of_rank(domain, layout), [&](int rank) {
    const Cluster cluster = pooling.cluster_of(rank);
    const bool counts = cluster.members.size() > 1 && cluster.members[0] == rank;
    return std::array{counts ? bytes_in(target, pooling.frame(cluster)) : 0};
  });
}

} // namespace

std::vector<Kind> kinds_of_rank(Domain &domain, int layout, const Marks &marks) {
  if (layout == replicated)
    return {{0, domain.communicator().size()}};
  std::vector<Kind> kinds = {{0, 1}};
  for (const auto &[axis, parts, stride] : domain.grid(layout).sides()) {
    std::map<std::vector<Index>, Kind> alike;
    for (int part = 0; part < parts; ++part) {
      const Cut cut = domain.grid(layout).along(axis, part * stride);
      const Interval slots = domain.slots(axis, cut);
      std::vector<Index> key = {cut.tile ? part : 0};
      if (marks && !cut.tile)
        key = marks(axis, cut);
      key.insert(key.end(), {slots.size(), slots.end == domain.axes[axis].slots(), cut.part == 0,
                             cut.part + 1 == cut.parts});
      ++alike.try_emplace(key, Kind{cut.part * cut.stride, 0}).first->second.count;
    }
    std::vector<Kind> crossed;
    for (const Kind kind : kinds)
      for (const auto &[key, along] : alike)
        crossed.push_back({kind.rank + along.rank, kind.count * along.count});
    kinds = std::move(crossed);
  }
  return kinds;
}

Array share_of(Domain &domain, Array array, int rank) {
  domain.deal(array, rank);
  choose_strides(array);
  array.origin = nullptr;
  return array;
}

Traffic count_halo(Domain &domain, const Array &array, std::span<const HaloDim> dims,
                   HaloNeeds needs) {
  const auto routes = [&](int axis, Cut cut) {
    std::vector<Index> marks;
    const int dim = dim_along(array, axis);
    if (dim < 0 || array.dims[dim].unsplit)
      return marks;
    const Index begin = domain.slots(axis, cut).begin;
    for (const Route &route :
         routes_of(domain.axes[axis], array.dims[dim].points, dims[dim], cut.parts, cut.part))
      marks.insert(marks.end(), {route.slots.begin - begin, route.slots.size(),
                                 (route.part - cut.part + cut.parts) % cut.parts});
    return marks;
  };
  return total(domain, kinds_of_rank(domain, array.layout, routes), [&](int rank) {
    return halo_messages(domain, share_of(domain, array, rank), dims, needs, rank).received;
  });
}

Traffic count_slice(Domain &domain, const Array &target, const Array &source) {
  const AxisList between = axes_between(domain, target, source);
  const std::span<const int> axes = between;
  if (const Pooling pooling(domain, source.layout, axes, target); pooling.is_tiled())
    return count_tiles(domain, source.layout, pooling, target);
  // One rank of each group gives the whole window.
  return total(domain, kinds_of_rank(domain, source.layout), [&](int rank) {
    const bool gives = !axes.empty() && std::ranges::all_of(axes, [&](int axis) {
      return domain.grid(source.layout).along(axis, rank).part == 0;
    });
    return std::array{gives ? bytes_in(target, share_of(domain, target, rank).window) : 0};
  });
}

Traffic count_gather(Domain &domain, const Array &target, const Array &source) {
  const AxisList between = axes_between(domain, target, source);
  const std::span<const int> axes = between;
  if (const Pooling pooling(domain, source.layout, axes, target); pooling.is_tiled())
    return count_tiles(domain, source.layout, pooling, target);
  return total(domain, kinds_of_rank(domain, source.layout), [&](int rank) {
    Box box = share_of(domain, target, rank).window;
    for (const int axis : axes) {
      Interval &side = box[dim_along(target, axis)];
      side = intersect(side, domain.slots(axis, domain.grid(source.layout).along(axis, rank)));
    }
    return std::array{axes.empty() ? 0 : bytes_in(target, box)};
  });
}

Traffic count_scan(Domain &domain, const Array &array, int axis, bool reproducible) {
  const int dim = dim_along(array, axis);
  if (domain.grid(array.layout).along(array.dims[dim]).tile) {
    const Array lines = whole_lines_of(domain, array, axis);
    return count_tiles(domain, array.layout, Pooling(domain, array.layout, {&axis, 1}, lines),
                       lines);
  }
  return total(domain, kinds_of_rank(domain, array.layout), [&](int rank) {
    const Cut cut = domain.grid(array.layout).along(array.dims[dim], rank);
    const Index lines = volume(array.rank, with(share_of(domain, array, rank).owned, dim, {0, 1})),
                bundles = reproducible ? scan_bundles(lines, cut.parts) : 1;
    std::vector<Index> sent;
    for (Index number = 0; cut.part + 1 < cut.parts && number < bundles; ++number)
      sent.push_back(portion(lines, bundles, number).size() * bytes_of(array.element));
    return sent;
  });
}

Traffic count_reduction(Domain &domain, std::span<const ReductionItem> items,
                        const Summation &summation) {
  Traffic traffic;
  for (const Kind kind : kinds_of_rank(domain, summation.layout)) {
    const Traffic sent = reduction_traffic(domain, items, summation, kind.rank);
    traffic.bytes += kind.count * sent.bytes;
    traffic.messages += kind.count * sent.messages;
  }
  return traffic;
}

} // namespace fusion
