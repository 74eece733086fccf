#include "comm/collectives.h"

#include "comm/packing.h"
#include "comm/pooling.h"
#include "comm/spreading.h"
#include "core/arithmetic.h"
#include "core/strided.h"

namespace fusion {
namespace {

void add(const Array &array, const Box &box, const View &term, Order order) {
  const View sum(array);
  with_type(array.element, [&]<class T>(T) {
    for_each_row<2>(array.rank, box, {&sum, &term}, order,
                    [](Index length, std::array<Row, 2> rows) {
                      for (Index i = 0; i < length; ++i)
                        rows[0].at<T>(i) = plus(rows[1].at<T>(i), rows[0].at<T>(i));
                    });
  });
}

void scan_box(const Array &array, const Box &box, int dim) {
  add(array, with(box, dim, {box[dim].begin + 1, box[dim].end}), View(array).shifted(dim, -1),
      Order::rising);
}

void scan_in_turn(Communicator &ranks, Memory &memory, const Array &array, int dim) {
  const Interval own = array.owned[dim];
  const Box first = with(array.owned, dim, {own.begin, own.begin + 1});
  const Index lines = volume(array.rank, first), bundles = scan_bundles(lines, ranks.size()),
              size = bytes_of(array.element);
  for (Index number = 0; number < bundles; ++number) {
    const Interval bundle = portion(lines, bundles, number);
    const std::span totals(memory.scratch(bundle.size() * size), bundle.size() * size);
    if (!ranks.is_root())
      ranks.receive(totals, ranks.rank() - 1, exchange_tag);
    if (!own.empty())
      for_each_piece(array.rank, first, bundle, [&](const Box &starts, Index line) {
        const View packed(&totals[(line - bundle.begin) * size], array.element, array.rank, starts);
        if (!ranks.is_root())
          add(array, starts, packed, Order::any);
        scan_box(array, with(starts, dim, own), dim);
        copy(array.element, array.rank, starts, packed, View(array).shifted(dim, own.size() - 1));
      });
    if (ranks.rank() + 1 < ranks.size())
      ranks.send(totals, ranks.rank() + 1, exchange_tag);
  }
}

void count_box(Communicator &ranks, const Array &array, const Box &box) {
  ranks.count(ranks.message_of(volume(array.rank, box) * bytes_of(array.element)));
}

/// Fills a window from the gifts of those members of this rank's cluster that `give`. Which those
/// are may change, so the whole frame counts as one message of the first member.
template <class Gives>
void pool_tiles(Lanes &lanes, const Pooling &pooling, const Array &target, const View &source,
                const Gives &give) {
  ProcessGrid::Company &company = pooling.company();
  const Cluster &cluster = company.cluster;
  const auto gift_of = [&](int place) {
    return give(cluster.members[place]) ? pooling.gift(cluster, cluster.members[place])
                                        : std::nullopt;
  };
  if (company.ranks.is_root() && company.ranks.size() > 1)
    count_box(company.ranks, target, pooling.frame(cluster));
  gather_boxes(lanes.of(company.ranks), {target.element, target.rank, View(target), source},
               target.window, std::cref(gift_of));
}

void scan_tiles(Domain &domain, Lanes &lanes, Memory &memory, const Array &array, int axis) {
  Array lines = whole_lines_of(domain, array, axis);
  lay_packed(lines, memory.scratch(volume(lines.rank, lines.window) * bytes_of(lines.element)),
             lines.window);
  pool_tiles(lanes, Pooling(domain, array.layout, {&axis, 1}, lines), lines, View(array),
             [](int) { return true; });
  scan_box(lines, lines.owned, dim_along(array, axis));
  copy(array.element, array.rank, array.owned, View(array), View(lines));
}

} // namespace

AxisList axes_between(Domain &domain, const Array &target, const Array &source) {
  const AxisList split = domain.split_axes(source);
  AxisList merged;
  for (const int axis : std::span<const int>(split)) {
    const int dim = dim_along(target, axis);
    if (dim < 0 || domain.grid(target.layout).along(target.dims[dim]).parts == 1)
      merged.add(axis);
  }
  return merged;
}

void slice(Domain &domain, Lanes &lanes, Array &target, const Array &source,
           std::span<const int> axes, std::span<const Index> indices) {
  ProcessGrid &grid = domain.grid(source.layout);
  const AxisList merged = axes_between(domain, target, source);
  View picked(source, target);
  for (std::size_t i = 0; i < axes.size(); ++i)
    picked.origin += indices[i] * View(source).strides[dim_along(source, axes[i])];
  if (grid.is_tiled(merged))
    return pool_tiles(lanes, Pooling(domain, source.layout, merged, target), target, picked,
                      [&](int rank) {
                        bool holds = true;
                        for (std::size_t i = 0; i < axes.size(); ++i) {
                          const Cut cut = grid.along(source.dims[dim_along(source, axes[i])], rank);
                          const Interval own = domain.slots(axes[i], cut);
                          holds &= own.begin <= indices[i] && indices[i] < own.end;
                        }
                        return holds;
                      });
  ProcessGrid *group = grid.group(merged);
  if (!group)
    return copy(target.element, target.rank, target.window, View(target), picked);
  int root = 0;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Cut cut = group->along(axes[i]);
    root += domain.axes[axes[i]].owner(cut.parts, indices[i]) * cut.stride;
  }
  broadcast_box(lanes.of(group->communicator()),
                {target.element, target.rank, View(target), picked}, target.window, root);
}

void gather(Domain &domain, Lanes &lanes, Array &target, const Array &source) {
  const Spread spread = {target.element, target.rank, View(target), View(source, target)};
  ProcessGrid &grid = domain.grid(source.layout);
  const AxisList merged = axes_between(domain, target, source);
  if (grid.is_tiled(merged))
    return pool_tiles(lanes, Pooling(domain, source.layout, merged, target), target, spread.source,
                      [](int) { return true; });
  ProcessGrid *group = grid.group(merged);
  if (!group)
    return copy(target.element, target.rank, target.window, spread.target, spread.source);
  const auto share_of = [&](int member) {
    Box share = target.window;
    for (int dim = 0; dim < target.rank; ++dim)
      if (const Cut cut = group->along(target.dims[dim].axis, member); cut.parts > 1)
        share[dim] = intersect(share[dim], domain.slots(target.dims[dim].axis, cut));
    return share;
  };
  Communicator &ranks = group->communicator();
  count_box(ranks, target, share_of(ranks.rank()));
  gather_boxes(lanes.of(ranks), spread, target.window, std::cref(share_of));
}

Array whole_lines_of(Domain &domain, Array array, int axis) {
  for (Dim &dim : std::span(array.dims, array.rank))
    dim = {dim.axis, dim.points, 0, 0, dim.unsplit || dim.axis == axis};
  domain.deal(array);
  return array;
}

Index scan_bundles(Index lines, int ranks) {
  constexpr Index fewest_lines = 16, most_a_rank = 4;
  return std::clamp<Index>(lines / fewest_lines, 1, most_a_rank * ranks);
}

void scan(Domain &domain, Lanes &lanes, Memory &memory, Array &array, int axis, bool reproducible) {
  const int dim = dim_along(array, axis);
  const Interval own = array.owned[dim];
  if (domain.grid(array.layout).along(array.dims[dim]).tile)
    return scan_tiles(domain, lanes, memory, array, axis);
  ProcessGrid *group =
      array.dims[dim].unsplit ? nullptr : domain.grid(array.layout).group({&axis, 1});
  if (group && reproducible)
    return scan_in_turn(group->communicator(), memory, array, dim);
  scan_box(array, array.owned, dim);
  if (!group)
    return;
  const Box last = with(array.owned, dim, {own.end - 1, own.end});
  const Index count = volume(array.rank, last), bytes = count * bytes_of(array.element);
  std::byte *totals = memory.scratch(bytes);
  View packed(totals, array.element, array.rank, last);
  if (own.empty())
    std::fill_n(totals, bytes, std::byte{0});
  else
    copy(array.element, array.rank, last, packed, View(array));
  group->communicator().sum_earlier(totals, count, array.element);
  packed = packed.shifted(dim, own.end - 1);
  packed.strides[dim] = 0;
  if (!group->communicator().is_root())
    add(array, array.owned, packed, Order::any);
}

} // namespace fusion
