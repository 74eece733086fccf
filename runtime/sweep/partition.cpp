#include "sweep/partition.h"

#include <numeric>
#include <ranges>

namespace fusion::sweep {

/// With this many pieces a thread, it hardly matters that some threads get one more.
constexpr Index plenty = 8;

/// Whether so many points, dealt out in so many parts, keep every thread about equally busy.
static bool deals_evenly(Index points, Index parts) {
  return points % parts == 0 || points >= plenty * parts;
}

Partition::Partition(const Box &box, std::span<const SweepDim> dims, const Sizes &narrowest,
                     int threads)
    : box(box), rank(static_cast<int>(dims.size())) {
  counts.fill(1);
  for (int dim = 0; dim < rank && !deals_evenly(total, threads); ++dim) {
    const bool coupled = dims[dim].coupled && narrowest[dim] > 0;
    if (dims[dim].serial || (coupled && seam >= 0))
      continue;
    const Index most = box[dim].size() / (coupled ? narrowest[dim] : 1);
    const Index wanted = threads / std::gcd(total, Index{threads});
    // A short axis is cut at every point, and the next axis makes up the balance.
    const bool enough =
        most >= wanted && (deals_evenly(box[dim].size(), wanted) || dim + 1 == rank);
    counts[dim] = enough ? wanted : std::max<Index>(most, 1);
    total *= counts[dim];
    if (coupled && counts[dim] > 1) {
      seam = dim;
      seam_room = narrowest[dim];
    }
  }
}

Index Partition::cut(int dim, Index number) const {
  if (number == 0 || number == counts[dim])
    return number == 0 ? -unbounded : unbounded;
  return dim == moved ? cuts[number] : box[dim].begin + box[dim].size() * number / counts[dim];
}

bool Partition::is_uneven(const WorkIn &work_in, int threads) const {
  Index all = 0, heaviest = 0;
  for (int thread = 0; thread < threads; ++thread) {
    Index own = 0;
    for (Index number = total * thread / threads; number < total * (thread + 1) / threads; ++number)
      own += work_in(piece(number));
    all += own;
    heaviest = std::max(heaviest, own);
  }
  return heaviest > all / threads + all / threads / plenty;
}

void Partition::even_out(const WorkIn &work_in) {
  const int dim = static_cast<int>(std::ranges::find_if(counts, [](Index n) { return n > 1; }) -
                                   counts.begin());
  if (dim >= rank)
    return;
  const Index parts = counts[dim], room = dim == seam ? seam_room : 1, all = work_in(everywhere());
  cuts = {box[dim].begin};
  for (Index part = 1; part < parts; ++part) {
    const auto places = std::views::iota(cuts.back() + room, box[dim].end - (parts - part) * room);
    const auto is_early = [&](Index place) {
      return work_in(with(everywhere(), dim, {-unbounded, place})) < all / parts * part;
    };
    cuts.push_back(cuts.back() + room +
                   (std::ranges::partition_point(places, is_early) - places.begin()));
  }
  moved = dim;
}

Box Partition::piece(Index number) const {
  Box result{};
  for (int dim = rank - 1; dim >= 0; --dim) {
    const Index place = number % counts[dim];
    result[dim] = {cut(dim, place), cut(dim, place + 1)};
    number /= counts[dim];
  }
  return result;
}

} // namespace fusion::sweep
