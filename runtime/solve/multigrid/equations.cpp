#include "solve/multigrid/equations.h"

#include "solve/multigrid/kernels.h"

#include <algorithm>
#include <set>
#include <utility>

namespace fusion::solve::multigrid {
namespace {

/// What a step along an axis becomes, at one point or another.
std::vector<int> images_of(const Frame &frame, int axis, int step) {
  std::vector<int> steps;
  for (const Index index : {Index{0}, frame.mesh.n[axis] - 1})
    if (const Fold fold = frame.fold(axis, index, step); fold.sign != 0)
      steps.push_back(fold.step);
  return steps;
}

void take_run(double *line, const Window &from, Index i, Index j, Interval points, double sign,
              bool adds) {
  if (from.is_contiguous()) {
    const double *const first = &from.at<double>(i, j, points.begin);
    return adds ? add(line + points.begin, first, sign, points.size())
                : scale(line + points.begin, first, sign, points.size());
  }
  const std::byte *place = &from.at<std::byte>(i, j, points.begin);
  const Index stride = from.strides[2];
  for (Index k = points.begin; k < points.end; ++k, place += stride)
    line[k] = (adds ? line[k] : 0) + sign * *reinterpret_cast<const double *>(place);
}

} // namespace

bool Equations::is_complex() const { return std::ranges::any_of(terms, &Term::is_complex); }

bool Equations::is_compact() const {
  return !is_complex() && std::ranges::all_of(terms, [](const Term &term) {
    return std::ranges::all_of(term.offset, [](int step) { return std::abs(step) <= 1; });
  });
}

std::vector<Offset> Equations::offsets() const {
  std::set<Offset> found = {centre};
  for (const Term &term : terms)
    for (const int i : images_of(frame, 0, term.offset[0]))
      for (const int j : images_of(frame, 1, term.offset[1]))
        for (const int k : images_of(frame, 2, term.offset[2]))
          found.insert({{i, j, k}, {-i, -j, -k}});
  return {found.begin(), found.end()};
}

void Equations::read(double *line, Offset o, Index i, Index j) const {
  const Index n = frame.mesh.n[2];
  // The ends are summed apart, since terms may fold there.
  double ends[2] = {};
  bool is_started = false;
  for (const Term &term : terms) {
    const Fold first = frame.fold(0, i, term.offset[0]), second = frame.fold(1, j, term.offset[1]);
    const double sign = term.sign * first.sign * second.sign;
    if (first.step != o[0] || second.step != o[1] || sign == 0)
      continue;
    if (term.offset[2] == o[2] && n > 2)
      take_run(line, term.coefficient, i, j, {1, n - 1}, sign, std::exchange(is_started, true));
    for (int end = 0; end < 2; ++end)
      if (const Fold last = frame.fold(2, end * (n - 1), term.offset[2]);
          last.step == o[2] && last.sign != 0)
        ends[end] += sign * last.sign * term.coefficient.at<double>(i, j, end * (n - 1));
  }
  if (!is_started)
    std::fill_n(line, n, 0);
  line[0] = ends[0];
  line[n - 1] = ends[1];
}

} // namespace fusion::solve::multigrid
