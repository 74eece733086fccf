#include "solve/multigrid/full_operator.h"

#include "solve/multigrid/vectors.h"

#include <algorithm>

namespace fusion::solve::multigrid {
namespace {

FUSION_CLONED void add_products(double *to, const double *a, const double *b, double factor,
                                Index count) {
#pragma omp simd
  for (Index at = 0; at < count; ++at)
    to[at] += factor * a[at] * b[at];
}

Offset nearest(Offset o) {
  for (int &step : o)
    step = std::clamp(step, -1, 1);
  return o;
}

/// The place of an offset in a list, to which it is added if it is new.
Index enlist(std::vector<Offset> &list, Offset o) {
  const Index place = std::ranges::find(list, o) - list.begin();
  if (place == std::ssize(list))
    list.push_back(o);
  return place;
}

} // namespace

FullOperator::FullOperator(Arena &arena, const Equations &equations)
    : space(equations.frame.mesh, equations.is_complex() ? 2 : 1), frame(equations.frame),
      offsets{centre}, has_equation(arena, space.mesh, space.n, 0) {
  has_equation.build([&](Index i, Index j, bool *row) {
    const auto &walls = frame.has_low_wall;
    if ((i == 0 && walls[0]) || (j == 0 && walls[1]))
      return;
    for (Index k = walls[2]; k < space.n; ++k)
      row[k] = !equations.mask || equations.mask->at<bool>(i, j, k);
  });
  for (const Equations::Term &term : equations.terms)
    enlist(offsets, term.offset);
  weights = Rows<double>(arena, space.mesh, std::ssize(offsets) * space.parts * space.n, 0);
  weights.build([&](Index i, Index j, double *row) { read_row(row, equations, i, j); });
}

Index FullOperator::run_of(Offset o) const {
  return (std::ranges::find(offsets, o) - offsets.begin()) * space.parts * space.n;
}

void FullOperator::read_row(double *row, const Equations &equations, Index i, Index j) const {
  const bool *const is_solved = has_equation(i, j);
  for (const Equations::Term &term : equations.terms)
    for (int part = 0; part < (term.is_complex ? 2 : 1) && term.sign != 0; ++part) {
      double *const run = row + run_of(term.offset) + part * space.n;
      const Window from = term.coefficient.part(part);
      for (Index k = 0; k < space.n; ++k)
        run[k] += is_solved[k] ? term.sign * from.at<double>(i, j, k) : 0;
    }
}

Number FullOperator::turn_at(Index i, Index j, Index k) const {
  const Number diagonal = space.at(weights(i, j), k);
  return space.parts == 1 || diagonal == 0. ? 1 : std::conj(diagonal) / std::abs(diagonal);
}

Equations FullOperator::stand_in(Arena &spare, const Equations &equations) const {
  std::vector<Offset> near;
  std::vector<Index> runs;
  runs.reserve(offsets.size());
  for (const Offset o : offsets)
    runs.push_back(enlist(near, nearest(o)));
  Rows<double> lumped(spare, space.mesh, std::ssize(near) * space.n, 0);
  lumped.allocate();
  space.for_each_row([&](Index i, Index j) {
    double *const row = lumped(i, j);
    for (Index k = 0; k < space.n; ++k) {
      const Number turn = turn_at(i, j, k);
      double imaginary = 0;
      for (Index term = 0; term < std::ssize(offsets); ++term) {
        const Number weight = turn * space.at(weights(i, j) + term * space.parts * space.n, k);
        row[runs[term] * space.n + k] += weight.real();
        imaginary += weight.imag();
      }
      row[k] += std::abs(imaginary);
    }
  });
  Equations compact = {frame, equations.name, {}, equations.mask};
  for (Index run = 0; run < std::ssize(near); ++run)
    compact.terms.push_back({near[run], 1, space.window(lumped, run)});
  return compact;
}

void FullOperator::turn(Rows<double> &to, const Rows<double> &from) const {
  if (space.parts == 1)
    return space.scale(to, from, 1);
  space.for_each_row([&](Index i, Index j) {
    for (Index k = 0; k < space.n; ++k)
      space.set(to(i, j), k, turn_at(i, j, k) * space.at(from(i, j), k));
  });
}

void FullOperator::add_along(double *to, const double *weight, const double *x, int step,
                             double factor) const {
  const Index n = space.n;
  const Index begin = std::clamp<Index>(-step, 0, n), end = std::clamp<Index>(n - step, begin, n);
  if (begin < end)
    add_products(to + begin, weight + begin, x + begin + step, factor, end - begin);
  for (const Interval edge : {Interval{0, begin}, Interval{end, n}})
    for (Index k = edge.begin; k < edge.end; ++k)
      if (const Image image = frame.image(2, k + step); image.sign != 0)
        to[k] += factor * image.sign * weight[k] * x[image.index];
}

void FullOperator::add_product(Rows<double> &to, Rows<double> &x, double factor) const {
  x.exchange();
  const Index n = space.n;
  space.for_each_row([&](Index i, Index j) {
    const double *run = weights(i, j);
    for (const Offset o : offsets) {
      // A periodic image is a ghost, and a mirror image is no further away than the read.
      const Image slice = space.mesh.wraps[0] ? Image{i + o[0], 1} : frame.image(0, i + o[0]);
      const Image row = frame.image(1, j + o[1]);
      if (const double folded = factor * slice.sign * row.sign; folded != 0)
        space.for_each_term([&](int result, int left, int right, double sign) {
          add_along(to(i, j) + result * n, run + left * n, x(slice.index, row.index) + right * n,
                    o[2], sign * folded);
        });
      run += space.parts * n;
    }
  });
}

void FullOperator::multiply_by_diagonal(Rows<double> &to, const Rows<double> &x) const {
  space.for_each_row([&](Index i, Index j) {
    for (Index k = 0; k < space.n; ++k)
      space.set(to(i, j), k, space.at(weights(i, j), k) * space.at(x(i, j), k));
  });
}

void FullOperator::load(Rows<double> &to, const Window &from) const {
  space.for_each_row([&](Index i, Index j) {
    for (int part = 0; part < space.parts; ++part)
      for (Index k = 0; k < space.n; ++k)
        to(i, j)[part * space.n + k] =
            has_equation(i, j)[k] ? from.part(part).at<double>(i, j, k) : 0;
  });
}

void FullOperator::store(const Window &to, const Rows<double> &from) const {
  space.for_each_row([&](Index i, Index j) {
    for (int part = 0; part < space.parts; ++part)
      for (Index k = 0; k < space.n; ++k)
        if (has_equation(i, j)[k])
          to.part(part).at<double>(i, j, k) = from(i, j)[part * space.n + k];
  });
}

} // namespace fusion::solve::multigrid
