#include "solve/petsc/batch.h"

#include "core/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fusion::solve::petsc {
namespace {

/// How the unknowns split an axis; not at all, unless they agree.
Cut common_cut(const System &system, int axis) {
  const auto cut_of = [&](const Unknown &unknown) {
    return system.domain().grid(unknown.layout).along(axis);
  };
  const Cut first = cut_of(system.unknowns[0]);
  const bool agree = std::ranges::all_of(system.unknowns, [&](const Unknown &unknown) {
    return cut_of(unknown).parts == first.parts && cut_of(unknown).stride == first.stride;
  });
  return agree ? first : Cut();
}

} // namespace

Batch::Batch(const System &system, Communicator &ranks) : system(system), ranks(ranks) {
  int group = 0;
  for (const SystemAxis &along : system.axes) {
    if (along.coupling != Coupling::none)
      continue;
    const Cut cut = common_cut(system, along.axis);
    sides.push_back({along.axis, system.domain().slots(along.axis, cut)});
    count = as_index(count * sides.back().slots.size());
    group += cut.part * cut.stride;
  }
  sharers = std::make_unique<Communicator>(ranks, group);
}

void Batch::renumber(const Numbering &numbering) {
  row_systems.clear();
  numbering.for_each_point([&](const Place &place, int) {
    const Unknown &unknown = system.unknowns[place.unknown];
    Index number = 0;
    for (const auto &[axis, slots] : sides)
      number = number * slots.size() + place.index[unknown.dim_along(axis)] - slots.begin;
    row_systems.insert(row_systems.end(), width_of(unknown.element), static_cast<int>(number));
  });
}

void Batch::norms(std::span<const double> vector, std::vector<double> &results) {
  results.assign(count, 0);
  for (std::size_t row = 0; row < row_systems.size(); ++row)
    results[row_systems[row]] += vector[row] * vector[row];
  sharers->combine(results.data(), count, Element::real, Combiner::sum);
  for (double &result : results)
    result = std::sqrt(result);
}

void Batch::peaks(std::span<const double> vector, std::vector<double> &results) {
  results.assign(count, 0);
  for (std::size_t row = 0; row < row_systems.size(); ++row) {
    double &peak = results[row_systems[row]];
    peak = combined(Combiner::max, peak, std::abs(vector[row]));
  }
  sharers->combine(results.data(), count, Element::real, Combiner::max);
}

double Batch::total(std::span<const double> numbers) {
  return ranks.combine(sharers->is_root() ? std::reduce(numbers.begin(), numbers.end()) : 0.0,
                       Combiner::sum);
}

} // namespace fusion::solve::petsc
