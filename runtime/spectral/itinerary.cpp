#include "spectral/itinerary.h"

namespace fusion::spectral {
namespace {

/// A piece of a hop fits in the caches, unless its messages would then be too small to be fast.
constexpr Index piece_bytes = 1 << 20, least_message_bytes = 32 << 10;
constexpr Index most_chunks = 8;

Box permuted(const Box &box, const DimOrder &order) {
  Box result{};
  for (std::size_t i = 0; i < order.size(); ++i)
    result.dims[i] = box[order[i]];
  return result;
}

/// About how many ranks each one trades with.
Index partners(const Distribution &near, const Distribution &far) {
  Index count = 1;
  for (const Side &side : far)
    if (std::ranges::none_of(near, [&](const Side &other) {
          return other.dim == side.dim && other.stride == side.stride;
        }))
      count *= side.parts;
  return count;
}

/// Of the dimensions that have any points in `extents`, the first with `enough`, since cutting that
/// keeps rows whole; or else the longest.
int dim_to_cut(int rank, const Box &extents, Index enough) {
  int best = 0;
  for (int dim = 1; dim < rank && extents[best].size() < enough; ++dim)
    best = extents[dim].size() > extents[best].size() ? dim : best;
  return best;
}

} // namespace

Itinerary::Itinerary(const Problem &problem, const Teams &teams, const Box &box,
                     const Support &support, const Tuning &tuning)
    : problem(problem), route(choose_route(problem, teams, box, support)), box(box),
      ranks(teams.size), round_size(box[0].size()) {
  std::vector<Index> pieces;
  for (int hop = 0; hop + 1 < std::ssize(route.stages); ++hop) {
    const int done = route.stages[hop].last;
    // A stage without passes runs its kernel on the hop's buffer.
    const bool for_kernel = done == 0 || done == std::ssize(route.order);
    hops.push_back(
        {done == 0 ? problem.space : Element::complex,
         for_kernel ? order_ending(problem.rank(), {}) : order_of(problem, route, done)});
    const Index bytes =
        bytes_of(hops[hop].element) * std::max(volume(problem.rank(), near_box(hop, 0, 0, 0)),
                                               volume(problem.rank(), far_box(hop + 1, 0, 0)));
    const Index piece =
        std::max(piece_bytes, least_message_bytes *
                                  partners(route.stages[hop].sides, route.stages[hop + 1].sides));
    pieces.push_back(tuning.tiny ? 3 : bytes / piece);
  }
  if (hops.empty())
    return;
  cut_rounds(teams, std::ranges::max(pieces));
  for (int hop = 0; rounds == 1 && hop < std::ssize(hops); ++hop)
    cut_chunks(hop, std::min(pieces[hop], most_chunks));
}

void Itinerary::cut_rounds(const Teams &teams, Index wanted) {
  // A round holds a whole number of points for each rank that a stage spreads it over.
  Box steps{};
  Sizes spread{};
  for (int dim = 0; dim < problem.rank(); ++dim) {
    spread[dim] = 1;
    for (const Stage &stage : route.stages) {
      Index parts = 1;
      for (const Side &side : stage.sides)
        parts *= side.dim == dim ? side.parts : 1;
      spread[dim] = std::max(spread[dim], parts);
    }
    if (!problem.dims[dim].transformed() && std::ranges::count(teams.space, dim, &Side::dim) == 0 &&
        std::ranges::count(teams.modes, dim, &Side::dim) == 0)
      steps[dim] = {0, box[dim].size() / spread[dim]};
  }
  const int dim = dim_to_cut(problem.rank(), steps, wanted);
  // With fewer rounds than this, their double buffers would save nothing.
  constexpr Index fewest_rounds = 3;
  if (std::min(wanted, steps[dim].size()) < fewest_rounds)
    return;
  round_dim = dim;
  round_size = std::max<Index>(steps[dim].size() / wanted, 1) * spread[dim];
  rounds = (box[dim].size() + round_size - 1) / round_size;
}

void Itinerary::cut_chunks(int hop, Index wanted) {
  const Stage &stage = route.stages[hop];
  Box extents = near_box(hop, 0, 0, 0);
  for (int pass = stage.first; pass < stage.last; ++pass)
    extents[route.order[pass]] = {0, 0};
  const int dim = dim_to_cut(problem.rank(), extents, wanted * LineShape::most_lanes);
  hops[hop].chunk_dim = dim;
  hops[hop].chunks = static_cast<int>(std::max<Index>(std::min(wanted, extents[dim].size()), 1));
}

Box Itinerary::round_box(Index round) const {
  const Index begin = box[round_dim].begin + round * round_size;
  return with(box, round_dim, {begin, std::min(begin + round_size, box[round_dim].end)});
}

Box Itinerary::near_box(int stage, Index round, int chunk, int rank) const {
  const Stage &own = route.stages[stage];
  Box share = share_of(own.sides, route.after(own.last, round_box(round)), rank);
  if (stage < std::ssize(hops)) {
    const Hop &hop = hops[stage];
    share[hop.chunk_dim] = part_of(share[hop.chunk_dim], hop.chunks, chunk);
  }
  return share;
}

Box Itinerary::far_box(int stage, Index round, int rank) const {
  const Stage &own = route.stages[stage];
  return share_of(own.sides, route.after(own.first, round_box(round)), rank);
}

Index Itinerary::model_of(Index round) const {
  return round_box(round)[round_dim].size() == round_size ? 0 : round;
}

std::vector<Index> Itinerary::models() const {
  return model_of(rounds - 1) == 0 ? std::vector<Index>{0} : std::vector<Index>{0, rounds - 1};
}

std::pair<Shares, Shares> Itinerary::shares(int hop, Index round, int chunk) const {
  Shares near(ranks), far(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    near[rank] = {permuted(near_box(hop, round, chunk, rank), hops[hop].order)};
    far[rank] = {permuted(far_box(hop + 1, round, rank), hops[hop].order)};
  }
  return {std::move(near), std::move(far)};
}

Traffic Itinerary::traffic(Index longest_message) const {
  Traffic total;
  for (const Index model : models()) {
    const Index times = model > 0 ? 1 : rounds + 1 - std::ssize(models());
    const auto add = [&](const Hop &hop, const Shares &from, const Shares &to) {
      const Traffic once = traffic_of(problem.rank(), hop.element, from, to, longest_message);
      total.bytes += times * once.bytes;
      total.messages += times * once.messages;
    };
    for (int hop = 0; hop < std::ssize(hops); ++hop)
      for (int chunk = 0; chunk < hops[hop].chunks; ++chunk) {
        const auto [near, far] = shares(hop, model, chunk);
        if (problem.way != Way::inverse)
          add(hops[hop], near, far);
        if (problem.way != Way::forward)
          add(hops[hop], far, near);
      }
  }
  return total;
}

std::vector<Box> Itinerary::multiplier_boxes(int rank) const {
  std::vector<Box> boxes;
  const Index count = problem.dims[round_dim].declared.in_multiplier ? rounds : 1;
  for (Index round = 0; problem.is_filter() && round < count; ++round)
    boxes.push_back(near_box(static_cast<int>(hops.size()), round, 0, rank));
  return boxes;
}

Workplace::Workplace(const Itinerary &itinerary, int rank, const Tuning &tuning) {
  const Problem &problem = itinerary.problem;
  Arena arena;
  // Rounds take turns at two buffers each way. A lone round comes back through those it went by.
  const int copies = itinerary.rounds == 1 ? 1 : problem.is_filter() ? 4 : 2;
  for (int stage = 0; stage < std::ssize(itinerary.route.stages); ++stage) {
    const Box largest = itinerary.near_box(stage, 0, 0, rank);
    phases.emplace_back(problem, itinerary.route, itinerary.route.stages[stage], largest, tuning,
                        arena);
    if (stage == std::ssize(itinerary.hops))
      break;
    const Hop &hop = itinerary.hops[stage];
    near.emplace_back(arena, hop.element, hop.order, largest, hop.chunks > 1 ? 2 : copies);
    far.emplace_back(arena, hop.element, hop.order, itinerary.far_box(stage + 1, 0, rank), copies);
  }
  // A pass strides across its whole buffer, which small pages would make slow.
  constexpr Index huge_page = 2 << 20;
  bytes = arena.bytes() > huge_page / 8 ? std::max(arena.bytes(), huge_page) : arena.bytes();
}

} // namespace fusion::spectral
