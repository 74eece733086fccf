#include "solve/banded/division.h"

namespace fusion::solve::banded {
namespace {

using spectral::Side;

/// That of the largest unknown.
int main_layout(const System &system) {
  return std::ranges::max_element(system.unknowns, {},
                                  [&](const Unknown &unknown) {
                                    return volume(unknown.rank(), system.inside_walls(unknown));
                                  })
      ->layout;
}

/// In place of an axis, to make a batch with no axes empty.
constexpr int no_axis = -2;

} // namespace

Division::Division(const Arrangement &arrangement, Domain &domain, bool deals)
    : arrangement(arrangement) {
  const int layout = main_layout(arrangement.system);
  if (layout == replicated) {
    if (const int ranks = domain.communicator().size(); ranks > 1)
      sides.push_back({Side::copies, ranks, 1, nullptr});
    return;
  }
  std::vector<ProcessGrid::Side> in_the_way;
  for (const ProcessGrid::Side &cut : domain.grid(layout).sides()) {
    const int axis = cut.axis;
    const int dim = arrangement.is_modal(axis) ? -1 : arrangement.whole.dim_along(axis);
    if (dim >= 0)
      sides.push_back({dim, cut.parts, cut.stride, &domain.axes[axis]});
    else if (deals && std::ranges::count(arrangement.system.axes, axis, &SystemAxis::axis) > 0)
      in_the_way.push_back(cut);
    else
      sides.push_back({Side::copies, cut.parts, cut.stride, nullptr});
  }
  for (const ProcessGrid::Side &cut : in_the_way)
    for (int rest = cut.parts, prime = 2; rest > 1; ++prime)
      while (rest % prime == 0) {
        rest /= prime;
        deal(prime, cut.stride * rest);
      }
}

/// Cuts the outermost dimension that leaves the fullest rank about as little as any. Modes come
/// first, since no two of them share a matrix.
void Division::deal(int parts, int stride) {
  constexpr double clear_gain = 0.95;
  const Batch &whole = arrangement.whole;
  auto least = static_cast<double>(share(0).count());
  Side chosen = {Side::first_only, parts, stride, nullptr};
  sides.push_back(chosen);
  for (const bool modal : {true, false})
    for (int dim = 0; dim < whole.rank; ++dim) {
      sides.back().dim = dim;
      const auto load = static_cast<double>(share(0).count());
      if (arrangement.is_modal(whole.axes[dim]) == modal && load < clear_gain * least) {
        least = load;
        chosen.dim = dim;
      }
    }
  sides.back() = chosen;
}

Batch Division::share(int rank) const {
  Batch batch = arrangement.whole;
  if (batch.rank == 0)
    batch.add(no_axis, {0, 1});
  batch.box = spectral::share_of(sides, batch.box, rank);
  return batch;
}

Batch Division::solved_share(int rank) const {
  Batch batch = share(rank);
  for (int dim = 0; dim < arrangement.solved.rank; ++dim)
    batch.box[dim] = intersect(batch.box[dim], arrangement.solved.box[dim]);
  return batch;
}

std::optional<Box> Division::needed(const Array &model, Box box, int rank) const {
  const Batch batch = solved_share(rank);
  for (int dim = 0; dim < model.rank; ++dim)
    if (const int own = batch.dim_along(model.dims[dim].axis); own >= 0)
      box[dim] = batch.box[own];
  if (batch.count() == 0 || volume(model.rank, box) == 0)
    return std::nullopt;
  return box;
}

Box reach_of(const Arrangement &arrangement, const Unknown &unknown) {
  Box box = arrangement.system.inside_walls(unknown);
  for (int dim = 0; dim < unknown.rank(); ++dim)
    if (const int axis = unknown.dims[dim].axis, own = arrangement.solved.dim_along(axis);
        own >= 0 && !arrangement.is_modal(axis))
      box[dim] = arrangement.solved.box[own];
  return box;
}

} // namespace fusion::solve::banded
