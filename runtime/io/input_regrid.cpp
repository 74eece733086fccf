#include "io/input_regrid.h"

#include "core/strided.h"

#include <cstring>

namespace fusion::input {
namespace {

/// The points of a dataset that a piece needs along one dimension. They are in two runs where it
/// reaches across the seam of a periodic axis.
struct Need {
  Interval first, second = {0, 0};

  Index size() const { return first.size() + second.size(); }
  /// Where a point is, once the runs are packed.
  Index place(Index point) const {
    return point < first.end ? point - first.begin : point - second.begin + first.size();
  }
};

Need need_of(std::span<const Tap> taps) {
  std::vector<Index> points;
  for (const Tap &tap : taps)
    if (tap.low != absent)
      points.insert(points.end(), {tap.low, tap.high});
  if (points.empty())
    return {{0, 0}};
  std::ranges::sort(points);
  const Interval all = {points.front(), points.back() + 1};
  const auto gap = std::ranges::adjacent_find(
      points, [&](Index before, Index after) { return after - before - 1 > all.size() / 2; });
  if (gap == points.end())
    return {all};
  return {{all.begin, gap[0] + 1}, {gap[1], all.end}};
}

bool blends(const Match &match) {
  return std::ranges::any_of(match.taps, [](const Tap &tap) { return tap.low != tap.high; });
}

/// Boxes here have the dimensions of the dataset, and the indices of the array.
class Filler {
public:
  Filler(Array &array, Dataset &dataset, const std::vector<Match> &matches, Memory &memory)
      : dataset(dataset), matches(matches), memory(memory), rank(array.rank),
        element(widened(array.element)), stored(array.element), target(array) {
    for (const View plain(array); const Match &match : matches) {
      const int dim = static_cast<int>(overlaps.size());
      owned[dim] = array.owned[match.dim];
      target.strides[dim] = plain.strides[match.dim];
      overlaps.push_back(blends(match));
    }
  }

  void run() {
    if (volume(rank, owned) > 0)
      cover(owned);
  }

private:
  std::span<const Tap> taps_in(const Box &box, int dim) const {
    return std::span(matches[dim].taps).subspan(box[dim].begin - owned[dim].begin, box[dim].size());
  }

  void cover(const Box &box) {
    const Index most = hdf5::piece_bytes / bytes_of(element);
    if (volume(rank, box) > most)
      return halve(box);
    std::vector<Need> needs;
    Index room = 1;
    for (int dim = 0; dim < rank; ++dim) {
      needs.push_back(matches[dim].taps.empty() ? Need{box[dim]} : need_of(taps_in(box, dim)));
      room *= std::max(needs[dim].size(), box[dim].size());
    }
    if (room > most)
      return halve(box);
    fill(box, needs, room * bytes_of(element));
  }

  /// Early dimensions are cut first, which leaves long runs in the file. But both halves read the
  /// points at a cut that is interpolated across, so there a piece stays a few points thick.
  void halve(const Box &box) {
    for (const Index thinnest : {4, 1})
      for (int dim = 0; dim < rank; ++dim) {
        const Interval all = box[dim];
        if (all.size() <= (overlaps[dim] ? thinnest : 1))
          continue;
        const Index middle = all.begin + all.size() / 2;
        cover(with(box, dim, {all.begin, middle}));
        cover(with(box, dim, {middle, all.end}));
        return;
      }
  }

  void fill(const Box &box, const std::vector<Need> &needs, Index bytes) {
    const auto regrids = [](const Match &match) { return !match.taps.empty(); };
    std::byte *values = memory.scratch(std::ranges::any_of(matches, regrids) ? 2 * bytes : bytes);
    std::byte *spare = values + bytes;
    Box held{};
    for (int dim = 0; dim < rank; ++dim)
      held[dim] = {0, needs[dim].size()};
    if (volume(rank, held) > 0)
      load(needs, held, values, spare);
    for (int dim = 0; dim < rank; ++dim) {
      if (regrids(matches[dim])) {
        resample(held, dim, taps_in(box, dim), needs[dim], values, spare);
        std::swap(values, spare);
      }
      held[dim] = box[dim];
    }
    convert(stored, element, rank, box, target, View(values, element, rank, box));
  }

  /// Packs the runs of the dataset into `values`, as the box `held`.
  void load(const std::vector<Need> &needs, const Box &held, std::byte *values, std::byte *spare) {
    std::vector<Box> parts = {Box{}};
    for (int dim = 0; dim < rank; ++dim)
      for (const Box &part : std::exchange(parts, {}))
        for (const Interval run : {needs[dim].first, needs[dim].second})
          if (!run.empty())
            parts.push_back(with(part, dim, run));
    if (parts.size() == 1)
      return dataset.read(std::span(parts[0].dims, rank), values);
    for (Box part : parts) {
      dataset.read(std::span(part.dims, rank), spare);
      for (int dim = 0; dim < rank; ++dim) {
        const Index begin = needs[dim].place(part[dim].begin);
        part[dim] = {begin, begin + part[dim].size()};
      }
      copy(element, rank, part, View(values, element, rank, held),
           View(spare, element, rank, part));
    }
  }

  /// Replaces the dataset's points by the array's along one dimension of a packed box.
  void resample(const Box &held, int dim, std::span<const Tap> taps, const Need &need,
                const std::byte *from, std::byte *to) const {
    Index row = bytes_of(element);
    for (int later = dim + 1; later < rank; ++later)
      row *= held[later].size();
    for (Index rest = volume(dim, held); rest > 0; --rest, from += need.size() * row)
      for (const Tap &tap : taps) {
        if (tap.low == absent)
          std::memset(to, 0, row);
        else if (tap.low == tap.high)
          std::memcpy(to, from + need.place(tap.low) * row, row);
        else
          blend(to, from + need.place(tap.low) * row, from + need.place(tap.high) * row, tap.share,
                row);
        to += row;
      }
  }

  static void blend(std::byte *to, const std::byte *low, const std::byte *high, double share,
                    Index bytes) {
    const auto *a = reinterpret_cast<const double *>(low);
    const auto *b = reinterpret_cast<const double *>(high);
    for (Index i = 0; i < bytes / Index{sizeof(double)}; ++i)
      reinterpret_cast<double *>(to)[i] = a[i] == b[i] ? a[i] : (1 - share) * a[i] + share * b[i];
  }

  Dataset &dataset;
  const std::vector<Match> &matches;
  Memory &memory;
  int rank;
  Element element, stored;
  View target;
  Box owned{};
  std::vector<bool> overlaps;
};

} // namespace

void fill(Array &array, Dataset &dataset, const std::vector<Match> &matches, Memory &memory) {
  Filler(array, dataset, matches, memory).run();
}

} // namespace fusion::input
