#include "solve/multigrid/problem.h"

#include "solve/backend.h"
#include "solve/multigrid/vectors.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <utility>

namespace fusion::solve::multigrid {
namespace {

/// Coefficients that differ by this part are one sum, taken in two orders.
constexpr double rounding = 4 * DBL_EPSILON;

FUSION_CLONED bool differ(const double *a, const double *b, Index count) {
  Real4 found{};
  for (Index at = 0; at < count; at += 4) {
    const Real4 gap = magnitude(read(a + at) - read(b + at));
    const Real4 is_apart = gap <= rounding * magnitude(read(a + at)) ? Real4{} : Real4{} + 1;
    found += first(count - at, is_apart, Real4{});
  }
  return sum_of(found) > 0;
}

FUSION_CLONED Index count_zeros(const double *values, Index count) {
  Index zeros = 0;
#pragma omp simd reduction(+ : zeros)
  for (Index at = 0; at < count; ++at)
    zeros += values[at] == 0;
  return zeros;
}

/// Adds one to each 1 whose value is not zero, and gives how many are left.
FUSION_CLONED Index promote(std::uint8_t *kinds, const double *values, Index count) {
  Index left = 0;
#pragma omp simd reduction(+ : left)
  for (Index at = 0; at < count; ++at) {
    const std::uint8_t kind = kinds[at] + ((kinds[at] == 1) & (values[at] != 0));
    kinds[at] = kind;
    left += kind == 1;
  }
  return left;
}

} // namespace

double normaliser(double value) {
  return value > 0 ? std::ldexp(1, -std::clamp(std::ilogb(value), -1000, 1000)) : 1;
}

Problem::Problem(Arena &arena, Arena &spare, const Equations &equations, bool singular,
                 Index systems)
    : mesh(equations.frame.mesh), singular(singular), arena(arena),
      kinds(arena, mesh, mesh.n[2] + 1, 1), slices(mesh.slab().size()) {
  const std::vector<Offset> offsets = equations.offsets();
  classify(equations, offsets);
  const Arena::Mark before = arena.mark();
  assemble(equations, Pattern(mesh, offsets, true));
  if (!is_symmetric(equations)) {
    arena.reset(before);
    assemble(equations, Pattern(mesh, offsets, false));
  }
  for (int parity = 0; parity < 2; ++parity)
    products[parity] = op().products(parity, any_offset);
  inverses.start(op(), {arena, spare, Budget::ample(mesh, systems), singular, normaliser(size)});
}

template <class Action>
void Problem::for_each(Kind kind, const Kind *run, const Action &action) const {
  const Index n = mesh.n[2];
  for (Index k = 0; k < n; ++k) {
    if (run[k] != kind) {
      const void *next = std::memchr(run + k, static_cast<int>(kind), n - k);
      if (!next)
        return;
      k = static_cast<const Kind *>(next) - run;
    }
    action(k);
  }
}

void Problem::classify_row(Kind *row, const Equations &equations, std::span<const Offset> offsets,
                           Index i, Index j) {
  const auto &walls = equations.frame.has_low_wall;
  const Index n = mesh.n[2];
  if ((i == 0 && walls[0]) || (j == 0 && walls[1]))
    return;
  std::fill(row + walls[2], row + n, Kind::fixed);
  for (Index k = walls[2]; k < n && equations.mask; ++k)
    row[k] = equations.mask->at<bool>(i, j, k) ? Kind::fixed : Kind::absent;
  double *const line = scratch<double>(Use::line, n);
  Index undecided = n;
  for (auto o = offsets.rbegin(); o != offsets.rend() && undecided > 0; ++o)
    if (*o != centre) {
      equations.read(line, *o, i, j);
      undecided = promote(reinterpret_cast<std::uint8_t *>(row), line, n);
    }
  if (undecided > 0)
    equations.read(line, centre, i, j);
  for_each(Kind::fixed, row, [&](Index k) { slice(i).fixed.push_back({j, k, line[k], 0}); });
  if (mesh.wraps[2]) {
    row[-1] = row[n - 1];
    row[n] = row[0];
  }
}

void Problem::classify(const Equations &equations, std::span<const Offset> offsets) {
  kinds.build([&](Index i, Index j, Kind *row) { classify_row(row, equations, offsets, i, j); });
  enum { points, zeros, nans, sums };
  Tally tally;
  tally.start(mesh, sums);
  for (Index i = mesh.slab().begin; i < mesh.slab().end; ++i)
    for (const Fixed &point : slice(i).fixed) {
      tally[i][points] += 1;
      tally[i][zeros] += point.diagonal == 0;
      tally[i][nans] += 0 * point.diagonal;
    }
  const std::span<const double> totals = tally.totals();
  if (totals[nans] != 0)
    throw Failure{Failure::not_finite, "a coefficient is not finite"};
  if (totals[zeros] > 0 && !(singular && mesh.points() == 1))
    throw Failure{Failure::singular, "the matrix is singular: one of its rows is all zeros"};
  fixes_any = totals[points] > 0;
}

void Problem::read(double *line, const Equations &equations, Offset o, Index i, Index j) {
  double *const values = scratch<double>(Use::line, mesh.n[2]);
  equations.read(values, o, i, j);
  const auto drop = [&](Index k) { values[k] = 0; };
  const Kind *own = kinds(i, j), *reached = kinds(i + o[0], j + o[1]) + o[2];
  for_each(Kind::absent, own, drop);
  for_each(Kind::absent, reached, drop);
  if (fixes_any) {
    for_each(Kind::fixed, own, drop);
    for_each(Kind::fixed, reached, [&](Index k) {
      if (values[k] != 0)
        slice(i).ties.push_back({j, k, o, std::exchange(values[k], 0)});
    });
  }
  split(line, line + mesh.half(), values, mesh.n[2]);
}

void Problem::assemble(const Equations &equations, Pattern pattern) {
  for (Slice &each : slices)
    each.ties.clear();
  stencil.emplace(arena, std::move(pattern));
  enum { magnitudes, holes, sums };
  Tally tally;
  tally.start(mesh, sums);
  stencil->rows.build([&](Index i, Index j, double *row) {
    for (const Offset o : op().stored())
      read(row + op().line_of(o), equations, o, i, j);
    tally[i][magnitudes] += sum_of_magnitudes(row, op().elements());
    // Those on the diagonal that no padding or missing equation explains.
    tally[i][holes] +=
        count_zeros(row + op().line_of(centre), mesh.line()) - mesh.line() + mesh.n[2];
    for (const Kind kind : {Kind::absent, Kind::fixed})
      for_each(kind, kinds(i, j), [&](Index) { tally[i][holes] -= 1; });
    for (const Offset o : op().stored())
      mesh.wrap(row + op().line_of(o));
  });
  const std::span<const double> totals = tally.totals();
  if (!std::isfinite(totals[magnitudes]))
    throw Failure{Failure::not_finite, "a coefficient is not finite"};
  if (totals[holes] > 0)
    throw Failure{Failure::misfit,
                  fmt::format("the coefficient of '{}' at its own point is zero in some row",
                              equations.name)};
  size = totals[magnitudes];
}

bool Problem::is_symmetric(const Equations &equations) {
  Tally tally;
  tally.start(mesh, 1);
  const std::span<const Offset> mirrored(op().offsets.data(), op().offsets.size() / 2);
  share(mesh.slab(), mesh.n[1] * mesh.n[2], [&](Interval piece) {
    double *const line = scratch<double>(Use::set_up, mesh.line());
    for (Index i = piece.begin; i < piece.end; ++i)
      for (Index j = 0; j < mesh.n[1]; ++j)
        for (const Offset o : mirrored) {
          read(line, equations, o, i, j);
          for (int parity = 0; parity < 2; ++parity)
            if (const Slot slot = op().slot(o, {0, 0, parity});
                differ(op().rows.around(i, j)[slot.row] + slot.at, line + parity * mesh.half(),
                       mesh.count(parity))) {
              *tally[i] = 1;
              return;
            }
        }
  });
  return tally.totals()[0] == 0;
}

void Problem::load(Rows<double> &to, const Window &from, Index i) const {
  const Index n = mesh.n[2];
  double *const gathered = scratch<double>(Use::line, n);
  for (Index j = 0; j < mesh.n[1]; ++j) {
    for (Index k = 0; k < n && !from.is_contiguous(); ++k)
      gathered[k] = from.at<double>(i, j, k);
    double *const line = to(i, j);
    split(line, line + mesh.half(), from.is_contiguous() ? &from.at<double>(i, j, 0) : gathered, n);
    for_each(Kind::absent, kinds(i, j), [&](Index k) { line[mesh.at(k)] = 0; });
    mesh.wrap(line);
  }
}

void Problem::store(const Window &to, const Rows<double> &from, Index i) const {
  const Index n = mesh.n[2];
  double *const values = scratch<double>(Use::line, n);
  for (Index j = 0; j < mesh.n[1]; ++j) {
    merge(values, from(i, j), from(i, j) + mesh.half(), n);
    Index begin = 0;
    const auto copy_up_to = [&](Index end) {
      if (to.is_contiguous() && begin < end)
        std::copy(values + begin, values + end, &to.at<double>(i, j, begin));
      for (Index k = begin; k < end && !to.is_contiguous(); ++k)
        to.at<double>(i, j, k) = values[k];
      begin = end + 1;
    };
    for_each(Kind::absent, kinds(i, j), copy_up_to);
    copy_up_to(n);
  }
}

void Problem::eliminate_fixed(Rows<double> &x, Rows<double> &b) {
  for_each_slice(mesh, [&](Index i) {
    for (Fixed &point : slice(i).fixed) {
      double &given = b(i, point.j)[mesh.at(point.k)];
      point.value = point.diagonal != 0 ? given / point.diagonal : 0;
      given = std::isfinite(point.value) ? 0 : point.value;
    }
  });
  restore_fixed(x);
  x.exchange();
  for_each_slice(mesh, [&](Index i) {
    for (const auto &[j, k, o, weight] : slice(i).ties)
      b(i, j)[mesh.at(k)] -= weight * x(i + o[0], j + o[1])[mesh.at(k + o[2])];
  });
}

void Problem::restore_fixed(Rows<double> &x) const {
  for_each_slice(mesh, [&](Index i) {
    for (const Fixed &point : slices[i - mesh.slab().begin].fixed) {
      x(i, point.j)[mesh.at(point.k)] = point.value;
      mesh.wrap(x(i, point.j));
    }
  });
}

} // namespace fusion::solve::multigrid
