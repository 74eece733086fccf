// The means of a reproducible program's singular systems. Each term is a value times weights that
// depend only on its point, and the terms are added exactly.
#include "comm/exact_total.h"
#include "solve/gauges.h"

#include <utility>

namespace fusion::solve {
namespace {

/// An exact sum is large, so only so many systems have theirs at a time.
constexpr Index most_systems = 1 << 10;

/// Adds the values of a line, each times its weight and a common factor.
void add_line(ExactSum &sum, const Row &line, std::span<const double> weights, double factor) {
  constexpr Index most_terms = 512;
  double terms[most_terms];
  for (Index first = 0; first < std::ssize(weights); first += most_terms) {
    const Index count = std::min(most_terms, std::ssize(weights) - first);
    for (Index i = 0; i < count; ++i)
      terms[i] = factor * weights[first + i] * line.at<double>(first + i);
    sum.add(std::span<const double>(terms, count));
  }
}

} // namespace

void Gauges::mean_exactly(const Array &array, std::vector<Number> &values) const {
  // Lines lie along the last coupled dimension. In `order`, those of one system follow each other.
  int order[max_rank], outer = 0;
  for (const bool is_coupled : {false, true})
    for (int dim = 0; dim < rank; ++dim)
      if (coupled[dim] == is_coupled)
        order[outer++] = dim;
  const int along = rank > 0 && coupled[order[rank - 1]] ? order[--outer] : -1;
  Box lines;
  for (int place = 0; place < outer; ++place)
    lines[place] = owned[order[place]];
  weights.assign(along < 0 ? 1 : owned[along].size(), 1);
  for (Index i = 0; along >= 0 && i < owned[along].size(); ++i)
    weights[i] = weight(along, owned[along].begin + i);

  const View view(array);
  const Index parts = bytes_of(array.element) / Index{sizeof(double)};
  const auto add_lines = [&](Interval numbers, ExactSum *sums) {
    Index point[max_rank];
    all_points(outer, lines, numbers, point, [&] {
      Row line = {view.origin, along < 0 ? 0 : view.strides[along]};
      line.start += along < 0 ? 0 : owned[along].begin * line.stride;
      double factor = 1;
      for (int place = 0; place < outer; ++place) {
        line.start += point[place] * view.strides[order[place]];
        factor *= coupled[order[place]] ? weight(order[place], point[place]) : 1;
      }
      for (Index part = 0; part < parts; ++part, line.start += sizeof(double))
        add_line(sums[part], line, weights, factor);
      return true;
    });
  };

  values.assign(systems(), 0);
  const Index each = volume(rank, owned) == 0 ? 0 : volume(outer, lines) / systems();
  for (Index first = 0; first < systems(); first += most_systems) {
    const Index count = std::min(most_systems, systems() - first);
    exact_sums.assign(count * parts, {});
#pragma omp parallel if (count * each * std::ssize(weights) >= fewest_threaded_points)
    for (Interval left = thread_share(count * each); !left.empty();) {
      const Index number = left.begin / each, end = std::min(left.end, (number + 1) * each);
      const Interval own = {first * each + std::exchange(left.begin, end), first * each + end};
      if (!is_free(first + number))
        continue;
      ExactSum sums[2];
      add_lines(own, sums);
#pragma omp critical(exact_means)
      for (Index part = 0; part < parts; ++part)
        exact_sums[number * parts + part].add(sums[part]);
    }
    if (Communicator *ranks = sharers())
      fusion::combine(*ranks, exact_sums);
    for (Index number = 0; number < count; ++number)
      if (const ExactSum *sums = &exact_sums[number * parts]; is_free(first + number))
        values[first + number] = {sums[0].value(), parts > 1 ? sums[1].value() : 0};
  }
}

} // namespace fusion::solve
