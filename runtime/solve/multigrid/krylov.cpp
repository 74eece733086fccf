#include "solve/multigrid/krylov.h"

#include <cmath>

namespace fusion::solve::multigrid {
namespace {

/// With the newest.
constexpr Index cg_directions = 2, gmres_directions = 20;
/// A step that removes less than this part of the residual's square leaves it too like the last to
/// give a new direction. The next then comes from `q`, as in Arnoldi's process.
constexpr double least_progress = 0.01;

} // namespace

void Accelerator::start(const Inverse &inverse, bool minimises, bool is_singular) {
  if (!cycle)
    residual = Rows<double>::vector(arena, mesh, false);
  cycle = &inverse.cycle;
  factor = inverse.factor;
  minimises_residual = minimises;
  singular = is_singular;
  steps = 0;
  kept = minimises ? gmres_directions : cg_directions;
  iterate.measure(*cycle, &residual);
}

template <class Action>
void Accelerator::for_each_run(Index i, const Action &action) const {
  for_each_half(mesh, [&](Index j, int parity) {
    action([&](const Rows<double> &vector) { return vector(i, j) + parity * mesh.half(); }, j,
           parity, mesh.count(parity));
  });
}

template <class Action>
void Accelerator::for_each_earlier(const Action &action) {
  for (Index number = 0; number < std::min(steps, kept); ++number)
    if (&directions[number] != newest)
      action(directions[number], number);
}

void Accelerator::take_direction(Index i) {
  newest->p.clear(i);
  for_each_run(i, [&](const auto &in, Index j, int parity, Index) {
    cycle->add_to(in(newest->p), factor, i, j, parity);
    mesh.wrap(newest->p(i, j));
  });
}

void Accelerator::multiply(Index i) {
  for_each_run(i, [&](const auto &in, Index j, int parity, Index count) {
    double *const q = in(newest->q);
    iterate.multiply(q, newest->p, i, j, parity);
    tally[i][0] += singular ? sum(q, count) : 0;
    for_each_earlier([&](const Direction &earlier, Index number) {
      tally[i][1 + number] += dot(q, in(test(earlier)), count);
    });
  });
}

void Accelerator::conjugate(Index i) {
  for_each_run(i, [&](const auto &in, Index, int, Index count) {
    double *const p = in(newest->p), *const q = in(newest->q);
    if (singular)
      shift(q, mean, 1, count);
    for_each_earlier([&](const Direction &earlier, Index) {
      add(p, in(earlier.p), -earlier.part, count);
      add(q, in(earlier.q), -earlier.part, count);
    });
    tally[i][0] += dot(q, in(test(*newest)), count);
    tally[i][1] += dot(in(residual), in(test(*newest)), count);
  });
}

void Accelerator::advance(Index i) {
  for_each_run(i, [&](const auto &in, Index j, int parity, Index count) {
    double *const r = in(residual);
    add(in(iterate.x), in(newest->p), length / iterate.unit, count);
    mesh.wrap(iterate.x(i, j));
    add(r, in(newest->q), -length, count);
    *tally[i] += dot(r, r, count);
    if (is_stalled)
      cycle->put(i, j, parity, in(newest->q), iterate.norm / std::sqrt(newest->product));
    else
      cycle->put(i, j, parity, r, 1);
  });
}

bool Accelerator::step() {
  if (std::ssize(directions) <= steps % kept)
    directions.push_back(
        {Rows<double>::vector(arena, mesh, true), Rows<double>::vector(arena, mesh, false), 0, 0});
  newest = &directions[steps % kept];

  const Ascent ascent = minimises_residual ? Ascent::repeated : Ascent::mirrored;
  const Stage finding[] = {
      {[this](Index i) { take_direction(i); }, &newest->p, {Stream{&newest->p}}},
      {[this](Index i) { multiply(i); }, nullptr, {Stream{&iterate.op().rows}, {&newest->q}}}};
  cycle->solve_below(ascent);
  tally.start(mesh, 1 + static_cast<int>(std::min(steps, kept)));
  sweep(mesh, {cycle->ascent(ascent), finding});
  const std::span<const double> products = tally.totals();
  mean = products[0] / static_cast<double>(mesh.points());
  for_each_earlier([&](Direction &earlier, Index number) {
    earlier.part = products[1 + number] / earlier.product;
  });

  tally.start(mesh, 2);
  for_each_slice(mesh, [this](Index i) { conjugate(i); });
  const std::span<const double> totals = tally.totals();
  newest->product = totals[0];
  length = totals[1] / totals[0];
  if (!std::isfinite(length) || !std::isfinite(newest->product))
    return false;
  is_stalled =
      minimises_residual && length * totals[1] < least_progress * iterate.norm * iterate.norm;

  const Stage advancing[] = {{[this](Index i) { advance(i); }, &iterate.x}};
  tally.start(mesh, 1);
  sweep(mesh, {advancing, cycle->descent()});
  iterate.norm = std::sqrt(tally.totals()[0]);
  ++steps;
  return true;
}

} // namespace fusion::solve::multigrid
