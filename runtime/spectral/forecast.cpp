#include "spectral/forecast.h"

#include "spectral/itinerary.h"

namespace fusion::spectral {

bool trades_modes(const Problem &problem, std::span<const Layout> layouts, const Grids &grids,
                  int ranks) {
  return problem.is_filter() && Teams(problem, layouts, grids, ranks).size > 1;
}

Forecast forecast(const Problem &problem, std::span<const Layout> layouts, const Grids &grids,
                  const Communicator &ranks, int threads, const SupportOf &support_of) {
  const Teams teams(problem, layouts, grids, ranks.size());
  const Tuning tuning = Tuning::current(threads);
  // Most teams are alike: they need the same part of the multiplier, or keep as many modes.
  std::map<std::vector<Index>, Support> supports;
  std::map<std::vector<Index>, Traffic> traffics;
  Forecast result;
  for (int team = 0; team < ranks.size() / teams.size; ++team) {
    int first_rank = 0, rest = team;
    for (const Side &side : teams.between) {
      first_rank += rest % side.parts * side.stride;
      rest /= side.parts;
    }
    const Box box = teams.box_of(problem, first_rank);
    if (volume(problem.rank(), box) == 0)
      continue;
    std::vector<Index> place, sizes;
    for (int dim = 0; dim < problem.rank(); ++dim) {
      if (problem.dims[dim].declared.in_multiplier)
        place.insert(place.end(), {box[dim].begin, box[dim].end});
      sizes.push_back(box[dim].size());
    }
    if (!supports.contains(place))
      supports[place] = support_of(box);
    const Support &support = supports[place];
    for (const Modes &modes : support) {
      sizes.push_back(std::ssize(modes));
      sizes.push_back(std::ranges::lower_bound(modes, 0) - modes.begin());
      sizes.push_back(std::ranges::upper_bound(modes, 0) - modes.begin());
    }

    const auto [traffic, is_new] = traffics.try_emplace(sizes);
    if (is_new) {
      const Itinerary itinerary(problem, teams, box, support, tuning);
      traffic->second = itinerary.traffic(ranks.piece_bytes());
      Index multiplier_bytes = 0;
      for (const Box &part : itinerary.multiplier_boxes(0))
        multiplier_bytes += Multiplier::bytes_for(problem, itinerary.route, part);
      result.work_bytes = std::max(result.work_bytes, Workplace(itinerary, 0, tuning).bytes);
      result.multiplier_bytes = std::max(result.multiplier_bytes, multiplier_bytes);
    }
    result.traffic.bytes += traffic->second.bytes;
    result.traffic.messages += traffic->second.messages;
  }
  return result;
}

} // namespace fusion::spectral
