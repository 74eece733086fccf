#include "solve/multigrid/iterate.h"

#include "solve/backend.h"

#include <cmath>

namespace fusion::solve::multigrid {
namespace {

enum Sums : std::uint8_t { squares, plain, sums };

/// A mean that makes up this part of a residual's square would mislead a cycle.
constexpr double misleading_mean = 1e-6;

} // namespace

Iterate::Iterate(Arena &arena, const Mesh &mesh)
    : mesh(mesh), x(Rows<double>::vector(arena, mesh, true)),
      b(Rows<double>::vector(arena, mesh, false)) {}

bool Iterate::load(Problem &given, const Window &unknown, const Window &right_side) {
  problem = &given;
  measuring[0].streams = {Stream{&problem->op().rows}, {&b}, {&x}};
  tally.start(mesh, 2);
  for_each_slice(mesh, [&](Index i) {
    problem->load(b, right_side, i);
    problem->load(x, unknown, i);
    for_each_half(mesh, [&](Index j, int parity) {
      tally[i][0] += sum_of_magnitudes(b(i, j) + parity * mesh.half(), mesh.count(parity));
      tally[i][1] += sum_of_magnitudes(x(i, j) + parity * mesh.half(), mesh.count(parity));
    });
  });
  const std::span<const double> sizes = tally.totals();
  const double size = sizes[0], start = sizes[1];
  if (!std::isfinite(size))
    throw Failure{Failure::not_finite, "the right side is not finite", NAN};
  is_zero = start == 0;
  if (size == 0 || !std::isfinite(start))
    clear();
  unit = normaliser(size);
  norm = given_norm = full_norm = measure_right_side();
  if (problem->has_fixed_points()) {
    problem->eliminate_fixed(x, b);
    full_norm = measure_right_side();
    if (!std::isfinite(full_norm))
      throw Failure{Failure::not_finite, "the solution is not finite", NAN};
  }
  x.exchange();
  return size > 0;
}

double Iterate::measure_right_side() {
  tally.start(mesh, sums);
  for_each_slice(mesh, [&](Index i) {
    double *const values = scratch<double>(Use::line, mesh.half());
    for_each_half(mesh, [&](Index j, int parity) {
      const Index count = mesh.count(parity);
      scale(values, b(i, j) + parity * mesh.half(), unit, count);
      tally[i][squares] += dot(values, values, count);
      tally[i][plain] += problem->singular ? sum(values, count) : 0;
    });
  });
  const std::span<const double> totals = tally.totals();
  constant = totals[plain] / static_cast<double>(mesh.points()) / unit;
  return std::sqrt(totals[squares]);
}

void Iterate::store(const Window &unknown) {
  if (problem->has_fixed_points())
    problem->restore_fixed(x);
  for_each_slice(mesh, [&](Index i) { problem->store(unknown, x, i); });
}

void Iterate::clear() {
  for_each_slice(mesh, [&](Index i) { x.clear(i); });
  x.exchange();
  is_zero = true;
}

void Iterate::find_residual(Index i) {
  double *const room = scratch<double>(Use::line, mesh.half());
  for_each_half(mesh, [&](Index j, int parity) {
    const Index at = parity * mesh.half(), count = mesh.count(parity);
    double *const values = copy ? (*copy)(i, j) + at : room;
    if (is_zero)
      std::copy_n(b(i, j) + at, count, values);
    else
      problem->apply(values, b(i, j) + at, -1, x, i, j, parity);
    shift(values, constant, unit, count);
    tally[i][squares] += dot(values, values, count);
    if (problem->singular)
      tally[i][plain] += sum(values, count);
    cycle->put(i, j, parity, values, 1);
  });
}

void Iterate::add_correction(Index i) {
  for (Index j = 0; j < mesh.n[1]; ++j) {
    for (int parity = 0; parity < 2; ++parity)
      cycle->add_to(x(i, j) + parity * mesh.half(), factor, i, j, parity);
    mesh.wrap(x(i, j));
  }
}

bool Iterate::conclude() {
  const std::span<const double> totals = tally.totals();
  const double mean = totals[plain] / static_cast<double>(mesh.points());
  constant += mean / unit;
  norm = std::sqrt(totals[squares]);
  return mean * totals[plain] > misleading_mean * totals[squares];
}

void Iterate::measure(Cycle &next, Rows<double> *kept) {
  cycle = &next;
  copy = kept;
  for (int tries = 0; tries < 2; ++tries) {
    tally.start(mesh, sums);
    sweep(mesh, {measuring, cycle->descent()});
    if (!conclude())
      break;
  }
  // The caller may now change the iterate.
  is_zero = false;
}

void Iterate::correct(const Inverse &inverse, bool descends) {
  cycle = &inverse.cycle;
  copy = nullptr;
  factor = inverse.factor / unit;
  cycle->solve_below(Ascent::repeated);
  tally.start(mesh, sums);
  sweep(mesh, {cycle->ascent(Ascent::repeated), correcting, measuring,
               descends ? cycle->descent() : std::span<const Stage>()});
  if (conclude())
    measure(*cycle);
}

bool Iterate::is_at_floor() {
  if (!(norm <= highest_floor * std::max(given_norm, full_norm)))
    return false;
  tally.start(mesh, 1);
  for_each_slice(mesh, [&](Index i) {
    double *const terms = scratch<double>(Use::line, mesh.half());
    for_each_half(mesh, [&](Index j, int parity) {
      const Offset from = {0, 0, parity};
      const Product diagonal = {problem->op().slot(centre, from), mesh.slot(from)};
      const Index count = mesh.count(parity);
      evaluate(Sum<double, double>{
          terms, count, problem->op().rows.around(i, j), x.around(i, j), {&diagonal, 1}});
      shift(terms, 0, unit, count);
      *tally[i] += dot(terms, terms, count);
    });
  });
  return norm <= floor_of_terms * std::sqrt(tally.totals()[0]);
}

} // namespace fusion::solve::multigrid
