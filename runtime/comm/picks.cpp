#include "comm/picks.h"

#include "comm/box_tree.h"
#include "core/holes.h"
#include "core/strided.h"

namespace fusion {

Picks::Picks(const Array &target, const Array &source, Items<int> axes, Items<PickIndex> indices)
    : target(target), source(source) {
  for (const int axis : axes)
    picked.push_back(dim_along(target, axis));
  for (const PickIndex &index : indices)
    tables.push_back({index.array, index.dims});
  for (int dim = 0; dim < target.rank; ++dim)
    if (is_picked(dim) || std::ranges::any_of(tables, [&](const Table &table) {
          return dim_along(*table.array, target.dims[dim].axis) >= 0;
        }))
      addressed.push_back(dim);
}

bool Picks::cross_ranks(Domain &domain) const {
  const AxisList split = domain.split_axes(source);
  return std::ranges::any_of(std::span<const int>(split),
                             [&](int axis) { return is_picked(dim_along(target, axis)); });
}

Box Picks::held(Domain &domain, int rank) const {
  const Array share = domain.dealt(source, rank);
  Box box = intersect(target.rank, domain.dealt(target, rank).window, share.window);
  for (const int dim : picked)
    box[dim] = intersect(box[dim], share.slots[dim]);
  return box;
}

std::optional<std::vector<Box>> Picks::wanted(Domain &domain, int rank) const {
  // Copying a box costs about as much as so many more points in it.
  constexpr Index points_a_box = 64, few_boxes = 4096;
  const Box window = domain.dealt(target, rank).window, own = held(domain, rank);
  const Index points = volume(target.rank, window);
  std::vector<Index> numbers;
  for (std::size_t first = 0; points > 0 && first < tables.size(); first += picked.size())
    list_reads(domain, rank, std::span(tables).subspan(first, picked.size()), window, numbers);
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());

  std::vector<Box> boxes;
  const int last = addressed.back();
  for (std::size_t next = 0; next < numbers.size();) {
    Box run = box_of(numbers[next], window);
    for (++next; next < numbers.size() && numbers[next] == numbers[next - 1] + 1 &&
                 run[last].end < window[last].end;
         ++next)
      ++run[last].end;
    for_each_outside(run, own, target.rank, [&](const Box &part) { boxes.push_back(part); });
    if (std::ssize(boxes) > std::max(few_boxes, points / points_a_box))
      return std::nullopt;
  }
  return boxes;
}

/// For each axis of one pick's indices, the points at which a rank may evaluate it.
std::map<int, Interval> Picks::points_of(Domain &domain, int rank, std::span<const Table> pick,
                                         const Box &window) const {
  std::map<int, Interval> points;
  const auto narrow = [&](int axis, Interval side) {
    Interval &known = points.try_emplace(axis, side).first->second;
    known = intersect(known, side);
  };
  for (const Table &table : pick) {
    const Array share = domain.dealt(*table.array, rank);
    for (int dim = 0; dim < share.rank; ++dim) {
      const auto [low, high, clip] = table.reaches[dim];
      const Interval slots = share.slots[dim];
      narrow(share.dims[dim].axis,
             intersect({slots.begin - low, slots.end + high}, share.window[dim]));
      if (clip)
        narrow(share.dims[dim].axis, domain.whole(share)[dim]);
    }
  }
  for (const int dim : addressed)
    if (!is_picked(dim))
      narrow(target.dims[dim].axis, window[dim]);
  return points;
}

/// Adds the number of each point that one pick reads, counted along the `addressed` dimensions.
void Picks::list_reads(Domain &domain, int rank, std::span<const Table> pick, const Box &window,
                       std::vector<Index> &numbers) const {
  const std::map<int, Interval> points = points_of(domain, rank, pick, window);
  std::vector<Index> at(domain.axes.size());
  for (const auto &[axis, side] : points) {
    if (side.empty())
      return;
    at[axis] = side.begin;
  }
  const auto advance = [&] {
    for (const auto &[axis, side] : points) {
      if (++at[axis] < side.end)
        return true;
      at[axis] = side.begin;
    }
    return false;
  };
  do {
    Index read[max_rank], number = 0;
    for (const int dim : addressed)
      read[dim] = at[target.dims[dim].axis];
    for (std::size_t i = 0; i < pick.size(); ++i) {
      const Array &table = *pick[i].array;
      Index offset = 0;
      for (int dim = 0; dim < table.rank; ++dim)
        offset += at[table.dims[dim].axis] * table.strides[dim];
      read[picked[i]] = table.data<Index>()[offset];
    }
    for (const int dim : addressed)
      number = number * window[dim].size() + read[dim] - window[dim].begin;
    numbers.push_back(number);
  } while (advance());
}

Box Picks::box_of(Index number, const Box &window) const {
  Box box = window;
  for (auto dim = addressed.rbegin(); dim != addressed.rend(); number /= window[*dim++].size()) {
    const Index index = window[*dim].begin + number % window[*dim].size();
    box[*dim] = {index, index + 1};
  }
  return box;
}

} // namespace fusion
