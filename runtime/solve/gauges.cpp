#include "solve/gauges.h"

#include <atomic>
#include <utility>

namespace fusion::solve {
namespace {

/// This part of a row's size is the rounding of its sum.
constexpr double rounding = 2e-15;
constexpr Index fewest_threaded_rows = 1 << 12;

bool sums_to_zero(const Entries &entries, const Place &place) {
  const auto within = [](const RowSum &row, double part) {
    return std::isfinite(row.size) && magnitude(row.sum) <= part * row.size;
  };
  RowSum total = entries.sum_of_parts(place);
  if (within(total, rounding) || !within(total, null_tolerance))
    return within(total, rounding);
  // Parts that meet in one column may cancel there, and make the row smaller than they are.
  std::vector<Entry> row;
  entries.row(place, row);
  total.size = 0;
  for (const Entry &entry : row)
    total.size += std::abs(entry.weight);
  return within(total, null_tolerance);
}

bool is_input_along(const Operator &op, int axis) {
  return std::ranges::any_of(op.inputs,
                             [&](const Array *input) { return dim_along(*input, axis) >= 0; });
}

template <class Action>
void with_number_type(Element element, const Action &action) {
  element == Element::complex ? action(Number()) : action(double());
}

template <class T>
T narrow(Number value) {
  if constexpr (std::is_same_v<T, double>)
    return value.real();
  else
    return value;
}

} // namespace

Index Gauges::system_of(const Index *point) const {
  Index number = 0;
  for (int dim = 0; dim < rank; ++dim)
    number += (point[dim] - owned[dim].begin) * strides[dim];
  return number;
}

Index Gauges::points_in_each() const {
  Index points = 1;
  for (int dim = 0; dim < rank; ++dim)
    points *= coupled[dim] ? whole[dim].size() : 1;
  return points;
}

Box Gauges::distinct_rows(const Operator &op) const {
  Box box = owned;
  for (int dim = 0; dim < rank; ++dim)
    if (const int axis = unknown().dims[dim].axis;
        system.along(axis).circulant && !is_input_along(op, axis))
      box[dim] = intersect(box[dim], {0, 1});
  return box;
}

void Gauges::find_couplings(const Operator &op, const Entries &entries) {
  std::fill_n(coupled, rank, false);
  int undecided = 0;
  for (int dim = 0; dim < rank; ++dim)
    undecided += system.along(unknown().dims[dim].axis).coupling != Coupling::none &&
                 system.inside_walls(unknown())[dim].size() > 1;
  Place place = {};
  const std::function<void(const Entry &)> note = [&](const Entry &entry) {
    for (int dim = 0; dim < rank; ++dim)
      if (entry.column.index[dim] != place.index[dim] && !std::exchange(coupled[dim], true))
        --undecided;
  };
  const bool is_sparse = Entries::is_sparse(system);
  std::vector<Entry> row;
  const Box box = distinct_rows(op);
  all_points(rank, box, {0, volume(rank, box)}, place.index, [&] {
    if (entries.is_solved(place) && is_sparse) {
      entries.row(place, row);
      std::ranges::for_each(row, std::cref(note));
    } else if (entries.is_solved(place)) {
      entries.for_each_part(place, note);
    }
    return undecided > 0;
  });
  system.ranks().combine(coupled, rank, Element::boolean, Combiner::max);
}

Communicator *Gauges::sharers() const {
  AxisList axes;
  for (int dim = 0; dim < rank; ++dim)
    if (coupled[dim])
      axes.add(unknown().dims[dim].axis);
  ProcessGrid *group = system.domain().grid(unknown().layout).group(axes);
  return group ? &group->communicator() : nullptr;
}

void Gauges::combine(void *values, Element element, Combiner combiner) const {
  if (Communicator *ranks = sharers())
    ranks->combine(values, systems(), element, combiner);
}

template <class Test>
bool Gauges::sift(const Box &box, const Test &passes) {
  const Index points = volume(rank, box);
#pragma omp parallel if (points >= fewest_threaded_rows)
  {
    Place place = {};
    all_points(rank, box, thread_share(points), place.index, [&] {
      const std::atomic_ref is_left(free[system_of(place.index)]);
      if (is_left.load(std::memory_order_relaxed) && !passes(place))
        is_left.store(false, std::memory_order_relaxed);
      return systems() > 1 || is_left.load(std::memory_order_relaxed);
    });
  }
  const auto is_any_left = [&] { return system.ranks().most(std::ranges::count(free, 1)) > 0; };
  if (!is_any_left())
    return false;
  combine(free.data(), Element::boolean, Combiner::min);
  return is_any_left();
}

bool Gauges::may_have_free_system(const Operator &op, const Entries &entries) const {
  const Box inside = intersect(rank, distinct_rows(op), system.inside_walls(unknown()));
  Box middles = inside;
  for (int dim = 0; dim < rank; ++dim) {
    const int axis = unknown().dims[dim].axis;
    const bool all_alike =
        system.along(axis).coupling == Coupling::none && !is_input_along(op, axis);
    const Index middle = (inside[dim].begin + inside[dim].end) / 2;
    if (coupled[dim] || all_alike)
      middles[dim] = intersect(inside[dim], {middle, middle + 1});
  }
  const Index points = volume(rank, middles);
  bool found = false;
#pragma omp parallel if (points >= fewest_threaded_rows) reduction(|| : found)
  {
    Place place = {};
    found = !all_points(rank, middles, thread_share(points), place.index,
                        [&] { return !entries.is_solved(place) || !sums_to_zero(entries, place); });
  }
  return system.ranks().most(found);
}

void Gauges::find(const Operator &given) {
  is_any_free = false;
  if (system.unknowns.size() > 1)
    return;
  const Operator op = {system, given.inputs, {}};
  const Entries entries(op);
  const Array share = system.share_of(unknown(), system.ranks().rank());
  rank = share.rank;
  owned = share.owned;
  whole = system.domain().whole(share);
  find_couplings(op, entries);
  if (!may_have_free_system(op, entries))
    return;

  Index count = 1;
  Box rows = distinct_rows(op), lowest = rows, highest = rows;
  for (int dim = rank - 1; dim >= 0; --dim) {
    strides[dim] = coupled[dim] ? 0 : count;
    if (!coupled[dim]) {
      count *= owned[dim].size();
      rows[dim] = lowest[dim] = highest[dim] = owned[dim];
    } else if (!rows[dim].empty()) {
      lowest[dim].end = rows[dim].begin + 1;
      highest[dim].begin = rows[dim].end - 1;
    }
  }
  free.assign(count, true);
  const auto has_row = [&](const Place &place) { return entries.is_solved(place); };
  const auto is_null = [&](const Place &at) { return has_row(at) && sums_to_zero(entries, at); };
  // The cheap tests come first: any wall that fixes a system passes through one of its corners.
  if (system.ranks().most(volume(rank, rows) > volume(rank, lowest)) &&
      !(sift(lowest, is_null) && sift(highest, is_null) &&
        (unknown().mask == no_input || sift(rows, has_row))))
    return;
  is_any_free = sift(rows, is_null);
}

Box Gauges::spots(Spot spot) const {
  Box box = owned;
  for (int dim = 0; dim < rank; ++dim) {
    const Index last = whole[dim].end - 1;
    const Index index = spot == Spot::first ? 0 : spot == Spot::last ? last : last / 2;
    if (coupled[dim])
      box[dim] = intersect(box[dim], {index, index + 1});
  }
  return box;
}

void Gauges::make_pins(const Operator &given, Spot spot, std::vector<Pin> &pins) const {
  const Operator op = {system, given.inputs, {}};
  const Entries entries(op);
  pins.clear();
  Place place = {};
  Number diagonal;
  double size = 0;
  const std::function<void(const Entry &)> note = [&](const Entry &entry) {
    size += std::abs(entry.weight);
    if (std::equal(place.index, place.index + rank, entry.column.index))
      diagonal += entry.weight;
  };
  for_each_point(rank, spots(spot), place.index, [&] {
    if (!is_free(system_of(place.index)))
      return;
    diagonal = size = 0;
    entries.for_each_part(place, note);
    // A centred first difference, for one, has no diagonal to double.
    const bool is_usable = std::abs(diagonal) > 1e-3 * size;
    pins.push_back({place, is_usable ? diagonal : size > 0 ? size : 1});
  });
}

void Gauges::pick(const Array &array, Spot spot, std::vector<Number> &values) const {
  values.assign(systems(), 0);
  const Values from(array);
  Index point[max_rank];
  // Adding to zero drops the sign of a zero, as the sum over several ranks does.
  for_each_point(rank, spots(spot), point, [&] {
    if (const Index number = system_of(point); is_free(number))
      values[number] += from[point];
  });
  combine(values.data(), Element::complex, Combiner::sum);
}

double Gauges::weight(int dim, Index index) const {
  const Axis &axis = system.axis(unknown().dims[dim].axis);
  return axis.weight(unknown().dims[dim].points, index) / axis.total_weight();
}

void Gauges::mean(const Array &array, std::vector<Number> &values) const {
  if (system.is_reproducible())
    return mean_exactly(array, values);
  // Threads sum whole lines, so that their number does not change the result.
  Box lines = owned;
  weights.assign(1, 1);
  const int outer = rank > 0 && coupled[rank - 1] ? rank - 1 : rank;
  if (outer < rank && !owned[outer].empty()) {
    weights.clear();
    for (Index index = owned[outer].begin; index < owned[outer].end; ++index)
      weights.push_back(weight(outer, index));
    lines[outer].end = lines[outer].begin + 1;
  }
  const Values from(array);
  const auto sum_of_line = [&](const Index *point) {
    Number result;
    with_number_type(array.element, [&]<class T>(T) {
      const T *line = &from.as<T>(point);
      T sums[4] = {};
      std::size_t i = 0;
      for (; i + 4 <= weights.size(); i += 4)
        for (std::size_t lane = 0; lane < 4; ++lane)
          sums[lane] += weights[i + lane] * line[i + lane];
      for (; i < weights.size(); ++i)
        sums[0] += weights[i] * line[i];
      result = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    });
    for (int dim = 0; dim < outer; ++dim)
      result *= coupled[dim] ? weight(dim, point[dim]) : 1;
    return result;
  };
  const bool in_advance = std::ssize(weights) >= 16;
  line_sums.resize(in_advance ? volume(rank, lines) : 0);
#pragma omp parallel if (in_advance && volume(rank, owned) >= fewest_threaded_points)
  {
    const Interval own = thread_share(std::ssize(line_sums));
    Index point[max_rank], line = own.begin;
    all_points(rank, lines, own, point,
               [&] { return line_sums[line++] = sum_of_line(point), true; });
  }
  values.assign(systems(), 0);
  Index point[max_rank], line = 0;
  for_each_point(rank, lines, point, [&] {
    if (const Index number = system_of(point); is_free(number))
      values[number] += in_advance ? line_sums[line] : sum_of_line(point);
    ++line;
  });
  combine(values.data(), Element::complex, Combiner::sum);
}

void Gauges::subtract(Array &array, std::span<const Number> values, const Array *shape) const {
  const View target(array), factor(shape ? *shape : array);
  View amount = target;
  amount.origin = reinterpret_cast<std::byte *>(const_cast<Number *>(values.data()));
  for (int dim = 0; dim < rank; ++dim) {
    amount.strides[dim] = strides[dim] * Index{sizeof(Number)};
    amount.origin -= owned[dim].begin * amount.strides[dim];
  }
  with_number_type(array.element, [&]<class T>(T) {
    for_each_row<3>(rank, owned, {&target, &amount, &factor}, Order::any,
                    [&](Index length, std::array<Row, 3> rows) {
                      for (Index i = 0; i < length; ++i) {
                        const Number &given = rows[1].at<Number>(i);
                        if (const T value = narrow<T>(given); free[&given - values.data()])
                          rows[0].at<T>(i) -= shape ? value * rows[2].at<T>(i) : value;
                      }
                    });
  });
}

} // namespace fusion::solve
