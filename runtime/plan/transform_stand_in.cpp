#include "plan/transform_stand_in.h"

#include "core/strided.h"
#include "spectral/multiplier.h"

#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace fusion {
namespace {

using spectral::Problem;
using spectral::Support;

/// Surveying so many values of a multiplier takes some tenths of a second.
constexpr double most_surveyed = 1 << 26;

bool varies_along(const spectral::ProblemDim &dim) {
  return dim.declared.in_multiplier && !dim.transformed();
}

/// Where a box starts, along the batch dimensions of the multiplier.
std::vector<Index> place_of(const Problem &problem, const Box &box) {
  std::vector<Index> place;
  for (int dim = 0; dim < problem.rank(); ++dim)
    if (varies_along(problem.dims[dim]))
      place.push_back(box[dim].begin);
  return place;
}

/// The middle points of the cells that a box meets, when the batch is cut into at most `most`
/// cells.
std::vector<Box> sample_points(const Problem &problem, const Box &box, double most) {
  std::vector<Box> points = {box};
  auto dims_left = static_cast<double>(std::ranges::count_if(problem.dims, varies_along));
  for (int dim = 0; dim < problem.rank(); ++dim) {
    if (!varies_along(problem.dims[dim]))
      continue;
    const Index size = problem.dims[dim].points();
    const Index cells = std::clamp<Index>(std::lround(std::pow(most, 1 / dims_left--)), 1, size);
    most /= static_cast<double>(cells);
    std::vector<Box> crossed;
    for (Index cell = box[dim].begin * cells / size; cell <= (box[dim].end - 1) * cells / size;
         ++cell)
      for (const Box &point : points) {
        const Index middle = (2 * cell + 1) * size / (2 * cells);
        crossed.push_back(with(point, dim, {middle, middle + 1}));
      }
    points = std::move(crossed);
  }
  return points;
}

} // namespace

TransformStandIn::TransformStandIn(Rehearsal &rehearsal, Problem given, Text label, int threads,
                                   Site site)
    : DeclaredTransform(std::move(given), label, site), rehearsal(rehearsal), threads(threads),
      account(rehearsal.open_account(
          {label, "transform", site, [this](Domain &) { return costs().traffic; }})) {
  for (const spectral::ProblemDim &dim : problem.dims) {
    const int on_modes = dim.transformed() ? dim.declared.modes : dim.declared.axis;
    result_axes.push_back(problem.way == spectral::Way::forward ? on_modes : dim.declared.axis);
    if (!dim.declared.in_multiplier)
      continue;
    multiplier_axes.push_back(on_modes);
    (dim.transformed() ? plane_points : batch_points) *= static_cast<double>(dim.points());
  }
  if (problem.is_filter())
    rehearsal.keep_computing();
}

void TransformStandIn::doubt(const std::string &reason) {
  if (spectral::trades_modes(problem, rehearsal.imagined.layouts, rehearsal.imagined.parts(),
                             rehearsal.ranks))
    rehearsal.admit_doubt(fmt::format("the filter at line {} {}", account.site.line, reason));
}

Support TransformStandIn::survey(const Launch &multiplier, const Box &box) {
  if (plane_points * batch_points <= most_surveyed)
    return spectral::Survey(problem, multiplier, box, 1, 0).support();
  Support all(problem.rank());
  for (const Box &point : sample_points(problem, box, most_surveyed / plane_points / 2)) {
    const auto [sample, is_new] = samples.try_emplace(place_of(problem, point));
    if (is_new)
      sample->second = spectral::Survey(problem, multiplier, point, 1, 0).support();
    for (int dim = 0; dim < problem.rank(); ++dim)
      std::ranges::set_union(std::exchange(all[dim], {}), sample->second[dim],
                             std::back_inserter(all[dim]));
  }
  return all;
}

void TransformStandIn::set_multiplier(const Launch &multiplier) {
  const double points = plane_points * batch_points;
  const bool knowable = plane_points <= most_surveyed && !rehearsal.doubts(multiplier_axes);
  if (known_costs) {
    if (knowable && rehearsal.affords(points))
      return note_growth(multiplier);
    return doubt("is taken to keep the same modes throughout");
  }
  if (!knowable)
    return doubt("is taken to keep every mode");
  if (points > most_surveyed)
    doubt("was sampled to find the modes that it keeps");
  reckon([&](const Box &box) { return survey(multiplier, box); });
}

/// As in a run, a team whose support grows keeps all modes from then on.
void TransformStandIn::note_growth(const Launch &multiplier) {
  for (auto &[place, team] : kept)
    if (!std::ranges::equal(team.support, survey(multiplier, team.box), std::ranges::includes)) {
      team.support = problem.all_modes();
      known_costs.reset();
      account.each.reset();
    }
  costs();
}

void TransformStandIn::reckon(const spectral::SupportOf &first_support) {
  known_costs = spectral::forecast(problem, rehearsal.imagined.layouts, rehearsal.imagined.parts(),
                                   rehearsal.imagined.communicator(), threads, [&](const Box &box) {
                                     const auto [team, is_new] =
                                         kept.try_emplace(place_of(problem, box));
                                     if (is_new)
                                       team->second = {box, first_support(box)};
                                     return team->second.support;
                                   });
}

const spectral::Forecast &TransformStandIn::costs() {
  if (!known_costs)
    reckon([&](const Box &) { return problem.all_modes(); });
  return known_costs.value();
}

void TransformStandIn::run(const Launch &, const Launch &) {
  rehearsal.charge(account);
  rehearsal.use(problem.space_layout);
  rehearsal.use(problem.mode_layout);
  rehearsal.skip(result_axes);
}

} // namespace fusion
