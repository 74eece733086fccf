#include "comm/process_grid.h"

#include <algorithm>

namespace fusion {
namespace {

bool contains(std::span<const int> axes, int axis) {
  return std::ranges::find(axes, axis) != axes.end();
}

} // namespace

ProcessGrid::ProcessGrid(std::shared_ptr<Communicator> ranks, std::span<const int> axes,
                         std::span<const int> parts)
    : ranks(std::move(ranks)) {
  int stride = this->ranks->size();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    stride /= parts[i];
    if (parts[i] > 1)
      sides.push_back({axes[i], parts[i], stride});
  }
}

Cut ProcessGrid::along(int axis, int rank) const {
  for (const Side &side : sides)
    if (side.axis == axis)
      return {side.parts, rank / side.stride % side.parts, side.stride};
  return {};
}

int ProcessGrid::first_of_group(std::span<const int> axes) const {
  int rank = ranks->rank();
  for (const Side &side : sides)
    if (contains(axes, side.axis))
      rank -= along(side.axis).part * side.stride;
  return rank;
}

bool ProcessGrid::leads(std::span<const int> axes) const { return first_of_group(axes) == 0; }

ProcessGrid *ProcessGrid::group(std::span<const int> axes) {
  std::uint32_t key = 0;
  for (std::size_t i = 0; i < sides.size(); ++i)
    key |= std::uint32_t{contains(axes, sides[i].axis)} << i;
  if (key == 0)
    return nullptr;
  if (key + 1 == 1U << sides.size())
    return this;
  std::unique_ptr<ProcessGrid> &group = groups[key];
  if (!group) {
    std::vector<int> kept, parts;
    for (const Side &side : sides) {
      kept.push_back(side.axis);
      parts.push_back(contains(axes, side.axis) ? side.parts : 1);
    }
    group = std::make_unique<ProcessGrid>(
        std::make_shared<Communicator>(*ranks, first_of_group(axes)), kept, parts);
  }
  return group.get();
}

} // namespace fusion
