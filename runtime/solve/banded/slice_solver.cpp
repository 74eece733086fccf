#include "solve/banded/slice_solver.h"

#include "run/run.h"
#include "solve/banded/line_solver.h"
#include "solve/gauges.h"

#include <cmath>

namespace fusion::solve::banded {
namespace {

constexpr Index groups = 4, lanes = groups * group_lanes;
/// In reals a row: a bundle's matrices, factors, solutions and right sides, and the same for one
/// line with pivots.
constexpr Index bundle_room = 8 * lanes, line_room = 16;

Index room_for(Index rows) { return rows * (bundle_room + line_room); }

Interval rows_of(const System &system) {
  const Unknown &unknown = system.unknowns[0];
  return system.inside_walls(unknown)[unknown.dim_along(SliceSolver::line_axis_of(system))];
}

} // namespace

struct SliceSolver::Worker {
  const SliceSolver &solver;
  Findings &findings;
  double *room;
  const System &system = solver.system;
  const Unknown &unknown = system.unknowns[0];
  const int dim = unknown.dim_along(solver.axis);
  const Index n = solver.rows.size();
  const BandForm form = {n, 1, 1, {group_lanes, false}, false, widest_vector_bits()};
  double *matrices = room, *factors = matrices + 3 * n * lanes, *values = factors + 3 * n * lanes,
         *given = values + n * lanes, *lone = given + n * lanes;
  Index offsets[lanes] = {};

  Lines lines_of(const Array &array, Index base, Index row) const {
    const Index stride = stride_along(array, solver.axis);
    return {array.data<std::byte>() + base + (solver.rows.begin + row) * stride, array.element,
            stride, offsets};
  }

  /// Only the first and the last row can reach past an end.
  void assemble(const Batch &batch, const Bundle &bundle, std::span<const Array *const> inputs) {
    std::fill_n(matrices, 3 * n * lanes, 0.0);
    for (const Term &term : unknown.terms) {
      const Array &input = *inputs[term.coefficient];
      batch.locate(input, bundle.first, lanes, offsets);
      const auto add = [&](Interval range, Index offset, double sign) {
        const Cells cells = {matrices + (3 * range.begin + 1 + offset) * group_lanes, false,
                             3 * group_lanes, form.group_size()};
        accumulate(bundle, cells, lines_of(input, 0, range.begin), range.size(), sign);
      };
      const Index offset = term.offsets[dim], edge = offset < 0 ? 0 : n - 1;
      add({offset < 0, n - (offset > 0)}, offset, 1);
      if (const auto image = system.fold(unknown.dims[dim], solver.rows.begin + edge + offset);
          image && offset != 0)
        add({edge, edge + 1}, image->index - solver.rows.begin - edge, image->sign);
    }
  }

  double entry(Index lane, Index row, Index diagonal) const {
    return matrices[lane / group_lanes * form.group_size() + (3 * row + diagonal) * group_lanes +
                    lane % group_lanes];
  }

  double &value(double *vectors, Index lane, Index row) const {
    return vectors[(lane / group_lanes * n + row) * group_lanes + lane % group_lanes];
  }

  bool leaves_constant_free(Index lane) const {
    for (Index row = 0; row < n; ++row) {
      const double a = entry(lane, row, 0), b = entry(lane, row, 1), c = entry(lane, row, 2);
      if (!(std::abs(a + b + c) <= null_tolerance * (std::abs(a) + std::abs(b) + std::abs(c))))
        return false;
    }
    return n == system.axis(solver.axis).count(unknown.dims[dim].points);
  }

  /// Factors one line, with its diagonal doubled at a `pin`, if that is a row.
  Verdict factor_line(Index lane, Index pin, BandForm &own) const {
    for (own.pivots = false;; own.pivots = true) {
      std::fill_n(lone, own.group_size(), 0.0);
      for (Index row = 0; row < n; ++row)
        for (Index k = row == 0; k < 3 - (row == n - 1); ++k)
          lone[row * own.width() + own.below() - 1 + k] =
              entry(lane, row, k) +
              (k == 1 && row == pin ? std::copysign(size_of_row(lane, row), entry(lane, row, 1))
                                    : 0);
      if (const Verdict verdict = factor(own, lone, 1, lone + 5 * n);
          verdict != Verdict::needs_pivots)
        return verdict;
    }
  }

  double size_of_row(Index lane, Index row) const {
    const double size = std::max({std::abs(entry(lane, row, 0)), std::abs(entry(lane, row, 1)),
                                  std::abs(entry(lane, row, 2))});
    return size > 0 ? size : 1;
  }

  /// Takes from a pinned solution the response to the constant that makes it solvable, and then its
  /// mean; see `Gauged`.
  void unpin(const BandForm &own, Index pin, double *x, double *response) const {
    std::fill_n(response, n, 1.0);
    substitute(own, lone, {response, 1, own.cell});
    const Axis &axis = system.axis(solver.axis);
    const double constant = x[pin] / response[pin];
    double mean = 0;
    for (Index row = 0; row < n; ++row)
      mean += axis.weight(unknown.dims[dim].points, row) * (x[row] -= constant * response[row]);
    for (Index row = 0; row < n; ++row)
      x[row] -= mean / axis.total_weight();
    if (!std::isfinite(mean))
      findings.error = INFINITY;
  }

  void solve_line(Index lane, bool measures) {
    BandForm own = {n, n > 1, n > 1, {1, false}, false, form.vector_bits};
    Index pin = leaves_constant_free(lane) ? n / 2 : -1;
    Verdict verdict = factor_line(lane, pin, own);
    for (const Index other : {Index{0}, n - 1})
      if (pin >= 0 && verdict == Verdict::singular)
        verdict = factor_line(lane, pin = other, own);
    findings.verdict = std::max(findings.verdict, verdict);
    double *x = lone + 6 * n, *spoilt = x + n, *b = spoilt + n;
    for (Index row = 0; row < n; ++row)
      x[row] = b[row] = value(values, lane, row);
    const bool is_finite = substitute(own, lone, {x, 1, own.cell});
    std::copy_n(x, n, spoilt);
    if (!is_finite)
      findings.error = INFINITY;
    else if (measures || own.pivots)
      findings.error = std::max(findings.error, residual(own, lone, {spoilt, 1, own.cell}, b));
    if (pin >= 0)
      unpin(own, pin, x, b);
    for (Index row = 0; row < n; ++row)
      value(values, lane, row) = x[row];
  }

  /// Whether the whole bundle can go without pivots or pins.
  bool factor_bundle() const {
    for (Index lane = 0; lane < lanes; ++lane)
      if (leaves_constant_free(lane))
        return false;
    std::copy_n(matrices, 3 * n * lanes, factors);
    return factor(form, factors, groups, nullptr) == Verdict::sound;
  }

  void solve_bundle(bool is_factored, bool measures) {
    if (!is_factored) {
      for (Index lane = 0; lane < lanes; ++lane)
        solve_line(lane, measures);
      return;
    }
    if (measures)
      std::copy_n(values, n * lanes, given);
    if (!substitute(form, factors, {values, groups, form.cell}))
      findings.error = INFINITY;
  }

  /// Spoils the solutions.
  void measure() const {
    findings.error =
        std::max(findings.error, residual(form, factors, {values, groups, form.cell}, given));
  }
};

int SliceSolver::line_axis_of(const System &system) {
  return std::ranges::find(system.axes, Coupling::shifts, &SystemAxis::coupling)->axis;
}

Index SliceSolver::forecast_bytes(const System &system) {
  return system.run.threads * room_for(rows_of(system).size()) * Index{sizeof(double)};
}

SliceSolver::SliceSolver(const System &system)
    : system(system), axis(line_axis_of(system)), rows(rows_of(system)),
      scratch(reinterpret_cast<double *>(system.run.memory.reserve_alone(forecast_bytes(system)))),
      findings(system.run.threads) {}

void SliceSolver::solve(const Tile &tile, std::span<const Array *const> inputs,
                        const Array &unknown, const Array &right_side) {
  const Box inside = system.inside_walls(system.unknowns[0]);
  Batch matrices, sharing;
  bool has_first = true; // Each matrix's residual is measured for its first right side on any rank.
  for (int dim = 0; dim < unknown.rank; ++dim) {
    const int along = unknown.dims[dim].axis;
    const auto has_it = [along](const Array *input) { return dim_along(*input, along) >= 0; };
    if (along == axis)
      continue;
    const bool varies = std::ranges::any_of(inputs, has_it);
    (varies ? matrices : sharing).add(along, intersect(tile.box[dim], inside[dim]));
    has_first &= varies || tile.box[dim].begin <= inside[dim].begin;
  }
  if (rows.empty() || sharing.count() == 0)
    return;
  Worker worker = {*this, findings[tile.thread], scratch + tile.thread * room_for(rows.size())};
  const Index n = rows.size();
  const Cells cells = {worker.values, false, group_lanes, n * group_lanes};
  for (Bundle bundle = {0, groups, group_lanes, worker.form.vector_bits};
       bundle.first < matrices.count(); bundle.first += lanes) {
    worker.assemble(matrices, bundle, inputs);
    const bool is_factored = worker.factor_bundle();
    for (Index other = 0; other < sharing.count(); ++other) {
      const auto lines_of = [&](const Array &array) {
        Index base = 0;
        sharing.locate(array, other, 1, &base);
        matrices.locate(array, bundle.first, lanes, worker.offsets);
        return worker.lines_of(array, base, 0);
      };
      gather(bundle, cells, lines_of(right_side), n);
      worker.solve_bundle(is_factored, has_first && other == 0);
      scatter(bundle, cells, lines_of(unknown), n);
      if (is_factored && has_first && other == 0)
        worker.measure();
    }
  }
}

Outcome SliceSolver::conclude() {
  Findings worst;
  for (Findings &own : findings) {
    worst = {std::max(worst.verdict, own.verdict), std::max(worst.error, own.error)};
    own = {};
  }
  require_regular(static_cast<Verdict>(system.ranks().most(static_cast<Index>(worst.verdict))));
  const double error = largest_error(system, worst.error);
  require_finite(error);
  return {0, error};
}

} // namespace fusion::solve::banded
