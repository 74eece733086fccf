#include "core/mosaic.h"

#include "core/strided.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace fusion {
namespace {

/// For every shape of box within some sizes, the best first cut towards pieces of a given capacity.
class CuttingTable {
public:
  CuttingTable(int rank, const Box &sizes, int stencil, Index capacity) : rank(rank) {
    Index shapes = 1;
    for (int dim = rank - 1; dim >= 0; shapes *= sizes[dim--].size())
      strides[dim] = shapes;
    entries.resize(shapes);
    for (Index shape = 0; shape < shapes; ++shape) {
      Index widths[max_rank], points = 1;
      for (int dim = 0; dim < rank; ++dim)
        points *= widths[dim] = shape / strides[dim] % sizes[dim].size() + 1;
      if (points <= capacity)
        continue;
      Entry &best = entries[shape] = {points + 1, 0, 0, 0};
      for (int dim = 0; dim < rank; ++dim)
        for (Index width = (widths[dim] + 1) / 2; width < widths[dim]; ++width) {
          const Entry &first = entries[shape - (widths[dim] - width) * strides[dim]],
                      &second = entries[shape - width * strides[dim]];
          const Entry cut = {
              first.pieces + second.pieces,
              first.faces + second.faces + (dim == stencil ? points / widths[dim] : 0), dim, width};
          if (std::pair(cut.pieces, cut.faces) < std::pair(best.pieces, best.faces))
            best = cut;
        }
    }
  }

  Index pieces() const { return entries.back().pieces; }

  // NOLINTNEXTLINE(misc-no-recursion): once for each cut.
  void cut(const Box &box, std::vector<Box> &found) const {
    Index shape = 0;
    for (int dim = 0; dim < rank; ++dim)
      shape += (box[dim].size() - 1) * strides[dim];
    const Entry &entry = entries[shape];
    if (entry.pieces == 1)
      return found.push_back(box);
    const auto [begin, end] = box[entry.dim];
    cut(with(box, entry.dim, {begin, begin + entry.width}), found);
    cut(with(box, entry.dim, {begin + entry.width, end}), found);
  }

private:
  struct Entry {
    Index pieces = 1, faces = 0; ///< The faces are those that a stencil would cross.
    int dim = 0;
    Index width = 0; ///< Of the first side.
  };

  int rank;
  Index strides[max_rank] = {};
  std::vector<Entry> entries;
};

void halve_largest(int rank, int stencil, std::vector<Box> &boxes) {
  const auto largest =
      std::ranges::max_element(boxes, {}, [&](const Box &box) { return volume(rank, box); });
  const Box box = *largest;
  const int dim = std::ranges::max(std::views::iota(0, rank), {}, [&](int own) {
    return std::pair(own != stencil && box[own].size() > 1, box[own].size());
  });
  const Index middle = (box[dim].begin + box[dim].end + 1) / 2;
  (*largest)[dim].begin = middle;
  boxes.insert(largest, with(box, dim, {box[dim].begin, middle}));
}

bool begins_in(std::size_t rank, const Box &box, const Box &outer, unsigned ignored = 0) {
  for (int dim = 0; std::cmp_less(dim, rank); ++dim)
    if (!(ignored >> dim & 1) &&
        (box[dim].begin < outer[dim].begin || box[dim].begin >= outer[dim].end))
      return false;
  return true;
}

} // namespace

Index Mosaic::cells_of(std::span<const Axis> all, std::span<const int> axes) {
  Index cells = 1;
  for (const int axis : axes)
    cells = std::min(cells * std::min(all[axis].dealt(), most_cells + 1), most_cells + 1);
  return cells;
}

Mosaic::Mosaic(std::span<const Axis> all, std::vector<int> given, int parts, int stencil)
    : axes(std::move(given)) {
  const int rank = static_cast<int>(axes.size());
  stencil = position_of(stencil);
  Box cells{};
  for (int dim = 0; dim < rank; ++dim) {
    cells[dim] = {0, all[axes[dim]].dealt()};
    whole[dim] = {0, all[axes[dim]].slots()};
  }
  const auto is_too_small = [&](Index capacity) {
    return CuttingTable(rank, cells, stencil, capacity).pieces() > parts;
  };
  // The answer is nearly always close to the mean.
  Index least = (volume(rank, cells) + parts - 1) / parts, step = 1;
  for (; is_too_small(least + step - 1); step *= 2)
    least += step;
  const auto capacities = std::views::iota(least, least + step);
  CuttingTable(rank, cells, stencil, *std::ranges::partition_point(capacities, is_too_small))
      .cut(cells, boxes);
  while (std::ssize(boxes) < parts)
    halve_largest(rank, stencil, boxes);
  for (Box &box : boxes)
    for (int dim = 0; dim < rank; ++dim)
      if (box[dim].end == cells[dim].end)
        box[dim].end = whole[dim].end;
}

int Mosaic::position_of(int axis) const {
  const auto found = std::ranges::find(axes, axis);
  return found == axes.end() ? -1 : static_cast<int>(found - axes.begin());
}

unsigned Mosaic::mask_of(std::span<const int> some) const {
  unsigned mask = 0;
  for (const int axis : some)
    if (const int position = position_of(axis); position >= 0)
      mask |= 1U << position;
  return mask;
}

bool Mosaic::is_in_layer(int part, int other, unsigned mask) const {
  return begins_in(axes.size(), boxes[other], boxes[part], mask);
}

int Mosaic::part_with(const Box &box) const {
  const auto found =
      std::ranges::find_if(boxes, [&](const Box &own) { return begins_in(axes.size(), box, own); });
  return static_cast<int>(found - boxes.begin());
}

bool Mosaic::lies_in(int part, const Box &block) const {
  return begins_in(axes.size(), boxes[part], block);
}

Box Mosaic::block_of(int part, unsigned mask) const {
  Box block = whole;
  for (bool narrowed = true; std::exchange(narrowed, false);)
    for (int dim = 0; dim < std::ssize(axes); ++dim) {
      if (!(mask >> dim & 1))
        continue;
      // For each edge between slots, how many more parts cross it than cross the one before.
      std::vector<int> changes(whole[dim].end + 1);
      for (int other = 0; other < parts(); ++other)
        if (lies_in(other, block)) {
          ++changes[boxes[other][dim].begin + 1];
          --changes[boxes[other][dim].end];
        }
      Interval own = block[dim];
      for (Index edge = own.begin + 1, crossing = 0; edge < own.end; ++edge)
        if (crossing += changes[edge]; crossing == 0)
          (edge <= boxes[part][dim].begin ? own.begin : own.end) = edge;
      narrowed |= std::exchange(block[dim], own) != own;
    }
  return block;
}

} // namespace fusion
