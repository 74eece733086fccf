#include "comm/process_grid.h"

#include <algorithm>

namespace fusion {

ProcessGrid::ProcessGrid(std::shared_ptr<Communicator> ranks, std::span<const int> axes,
                         const Grid &grid)
    : ranks(std::move(ranks)), tiles(grid.mosaic) {
  int stride = this->ranks->size();
  const auto add = [&](int axis, int parts) {
    stride /= parts;
    if (parts > 1)
      split_sides.push_back({axis, parts, stride});
  };
  if (tiles)
    add(tiles->axes[0], tiles->parts());
  for (std::size_t i = 0; i < axes.size(); ++i)
    add(axes[i], grid.parts[i]);
}

bool ProcessGrid::is_along(const Side &side, std::span<const int> axes) const {
  return is_tiled({&side.axis, 1}) ? is_tiled(axes) : std::ranges::count(axes, side.axis) > 0;
}

std::uint32_t ProcessGrid::key_of(std::span<const int> axes) const {
  std::uint32_t key = 0;
  for (std::size_t i = 0; i < split_sides.size(); ++i)
    key |= std::uint32_t{is_along(split_sides[i], axes)} << i;
  return key;
}

Cut ProcessGrid::along(int axis, int rank) const {
  const int position = tiles ? tiles->position_of(axis) : -1;
  for (const Side &side : split_sides)
    if (position >= 0 || side.axis == axis)
      return {side.parts, side.part_of(rank), side.stride,
              position >= 0 ? &tiles->boxes[side.part_of(rank)][position] : nullptr};
  return {};
}

int ProcessGrid::group_size(std::span<const int> axes) const {
  int size = 1;
  for (const Side &side : split_sides)
    size *= is_along(side, axes) ? side.parts : 1;
  return size;
}

int ProcessGrid::first_of_group(std::span<const int> axes, int rank) const {
  int first = rank;
  for (const Side &side : split_sides)
    first -= is_along(side, axes) ? side.part_of(rank) * side.stride : 0;
  return first;
}

bool ProcessGrid::is_source(std::span<const int> axes, int rank) const {
  return !is_tiled(axes) ||
         tiles->is_in_layer(split_sides[0].part_of(rank), 0, tiles->mask_of(axes));
}

bool ProcessGrid::leads(std::span<const int> axes) const {
  return first_of_group(axes, ranks->rank()) == 0 && is_source(axes, ranks->rank());
}

ProcessGrid *ProcessGrid::group(std::span<const int> axes) {
  const std::uint32_t key = key_of(axes);
  if (key == 0)
    return nullptr;
  if (key + 1 == 1U << split_sides.size())
    return this;
  std::unique_ptr<ProcessGrid> &group = groups[key];
  if (!group) {
    std::vector<int> kept;
    Grid grid{{}, is_tiled(axes) ? tiles : nullptr};
    for (const Side &side : sides().subspan(tiles ? 1 : 0)) {
      kept.push_back(side.axis);
      grid.parts.push_back(is_along(side, axes) ? side.parts : 1);
    }
    group = std::make_unique<ProcessGrid>(
        std::make_shared<Communicator>(*ranks, first_of_group(axes, ranks->rank())), kept, grid);
  }
  return group.get();
}

Cluster ProcessGrid::cluster_of(std::span<const int> merged, std::span<const int> kept,
                                int rank) const {
  Cluster cluster{tiles->block_of(split_sides[0].part_of(rank), tiles->mask_of(kept)),
                  {first_of_group(merged, rank)}};
  for (const Side &side : split_sides) {
    if (!is_along(side, merged))
      continue;
    std::vector<int> crossed;
    for (const int member : cluster.members)
      for (int part = 0; part < side.parts; ++part)
        if (&side != split_sides.data() || tiles->lies_in(part, cluster.block))
          crossed.push_back(member + part * side.stride);
    cluster.members = std::move(crossed);
  }
  return cluster;
}

ProcessGrid::Company &ProcessGrid::company(std::span<const int> merged, std::span<const int> kept) {
  std::unique_ptr<Company> &company = companies[{key_of(merged), tiles->mask_of(kept)}];
  if (!company) {
    const Cluster cluster = cluster_of(merged, kept, ranks->rank());
    // NOLINTNEXTLINE(modernize-make-unique): that would have to move the communicator.
    company.reset(new Company{cluster, {*ranks, cluster.members[0]}});
  }
  return *company;
}

} // namespace fusion
