#include "solve/residual.h"

#include "solve/fetch.h"
#include "solve/gauges.h"

namespace fusion::solve {
namespace {

/// All the points of an unknown, with zero where there is no row.
LocalArray solved_values(const System &system, const Entries &entries, int number,
                         const Array &unknown, std::vector<LocalArray> &kept) {
  const Array &own = kept.emplace_back(unknown, unknown.owned).array;
  const Values from(unknown), to(own);
  entries.for_each_solved(number, [&](const Place &at) { to.set(at.index, from[at.index]); });
  return {system, own, [&](int) { return system.domain().whole(unknown); }};
}

} // namespace

double measure_residual(const Operator &op, std::span<Array *const> unknowns,
                        std::span<const Array *const> right_sides) {
  const System &system = op.system;
  const Entries entries(op);
  const Gauges gauges(op);
  std::vector<LocalArray> kept;
  std::vector<Values> columns;
  for (int number = 0; number < std::ssize(unknowns); ++number) {
    LocalArray whole = solved_values(system, entries, number, *unknowns[number], kept);
    columns.emplace_back(kept.emplace_back(std::move(whole)).array);
  }

  double norms[2] = {};
  for (int number = 0; number < std::ssize(unknowns); ++number) {
    LocalArray residual(*unknowns[number], unknowns[number]->owned);
    const Values left(residual.array), right(*right_sides[number]);
    entries.for_each_solved(number, [&](const Place &place) {
      Number value = right[place.index];
      entries.for_each_part(place, [&](const Entry &entry) {
        value -= entry.weight * columns[entry.column.unknown][entry.column.index];
      });
      left.set(place.index, value);
    });
    if (std::vector<Number> constants; gauges.any()) {
      gauges.mean(residual.array, constants);
      gauges.subtract(residual.array, constants);
    }
    entries.for_each_solved(number, [&](const Place &place) {
      norms[0] += std::norm(left[place.index]);
      norms[1] += std::norm(right[place.index]);
    });
  }
  system.ranks().combine(norms, 2, Element::real, Combiner::sum);
  return std::sqrt(norms[1] == 0 ? norms[0] : norms[0] / norms[1]);
}

} // namespace fusion::solve
