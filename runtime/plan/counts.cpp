#include "plan/counts.h"

#include "comm/collectives.h"
#include "comm/exact_total.h"
#include "comm/halo_exchange.h"
#include "comm/halo_route.h"
#include "comm/packing.h"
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

} // namespace

std::vector<Kind> kinds_of_rank(Domain &domain, int layout, const Marks &marks) {
  if (layout == replicated)
    return {{0, domain.communicator().size()}};
  std::vector<Kind> kinds = {{0, 1}};
  for (const int axis : domain.layouts[layout].axes) {
    std::map<std::vector<Index>, Kind> alike;
    for (Cut cut = domain.grid(layout).along(axis, 0); cut.part < cut.parts; ++cut.part) {
      const Interval slots = domain.slots(axis, cut);
      std::vector<Index> key = marks ? marks(axis, cut) : std::vector<Index>();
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

Traffic count_reduction(Domain &domain, std::span<const ReductionItem> items, int layout,
                        std::span<const int> axes, bool reproducible) {
  int group = 1;
  for (const int axis : axes)
    group *= domain.grid(layout).along(axis).parts;
  return total(domain, kinds_of_rank(domain, layout), [&](int rank) {
    // Scalars go to all ranks, and arrays to a group: in one message if that is all ranks.
    Index over_all = 0, over_group = 0;
    for (const ReductionItem item : items) {
      const Index bytes = reproducible && ExactTotal::suits(item)
                              ? ExactTotal::bytes_sent(*item.array)
                              : bytes_in(*item.array, share_of(domain, *item.array, rank).window);
      if (item.array->rank == 0 || group == domain.communicator().size())
        over_all += bytes;
      else if (group > 1)
        over_group += bytes;
    }
    return std::array{over_all, over_group};
  });
}

} // namespace fusion
