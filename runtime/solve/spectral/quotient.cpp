#include "solve/spectral/quotient.h"

#include "run/run.h"
#include "solve/banded/line_solver.h"
#include "solve/gauges.h"
#include "solve/points.h"
#include "spectral/taps.h"

#include <cstring>

namespace fusion::solve::fourier {

using banded::Batch;
using banded::group_lanes;
using banded::Verdict;

Quotient::Quotient(const System &system)
    : arrangement(system, true), division(arrangement, system.domain(), false),
      coefficients(arrangement, division),
      workers(system.run.threads, Worker{banded::Assembler(coefficients)}) {}

bool Quotient::suits(const Arrangement &arrangement) {
  const std::vector<Unknown> &unknowns = arrangement.system.unknowns;
  return unknowns.size() == 1 && unknowns[0].rank() == arrangement.whole.rank;
}

void Quotient::set_up(const Operator &given, const Settings &) {
  Operator op = given;
  if (op.has_free_constant) {
    op.gauges->make_pins(op, Spot::first, free_points);
    op.pins = free_points;
  }
  coefficients.fetch(op);
  Verdict verdict = evaluate(Element::real);
  if (verdict == Verdict::needs_complex)
    verdict = evaluate(Element::complex);
  banded::require_regular(verdict);
  residual = banded::largest_error(op.system,
                                   std::ranges::max_element(workers, {}, &Worker::error)->error);
}

Verdict Quotient::evaluate(Element multiplier) {
  const System &system = arrangement.system;
  std::unique_ptr<Transform> &own = filters[multiplier == Element::complex];
  if (!own) {
    spectral::Problem problem =
        problem_of(arrangement, division, system.unknowns[0], TransformKind::filter);
    problem.multiplier = multiplier;
    for (spectral::ProblemDim &dim : problem.dims)
      dim.declared.in_multiplier = coefficients.vary_along(dim.declared.axis);
    own = spectral::make_transform(system.run, std::move(problem));
  }
  for (Worker &worker : workers) {
    worker.verdict = Verdict::sound;
    worker.error = 0;
  }
  filter = own.get();
  filter->set_multiplier({[&](const Tile &tile) { fill(tile); }, {}});
  return static_cast<Verdict>(system.ranks().most(
      static_cast<Index>(std::ranges::max_element(workers, {}, &Worker::verdict)->verdict)));
}

void Quotient::fill(const Tile &tile) {
  const Batch &whole = arrangement.whole;
  // A filter's modes all start from the lowest, where the arrangement's may start from zero.
  Array slab = *tile.slab;
  Batch modes;
  for (int dim = 0; dim < whole.rank; ++dim) {
    const int axis = whole.axes[dim], own = modes.rank;
    if (!coefficients.vary_along(axis))
      continue;
    const Index shift = axis == arrangement.halved_axis ? whole.box[dim].end - 1 : 0;
    slab.dims[own].axis = axis;
    slab.origin = View(slab).shifted(own, shift).origin;
    modes.add(axis, {tile.box[own].begin - shift, tile.box[own].end - shift});
  }
  Complex zero = {};
  copy(slab.element, slab.rank, modes.box, View(slab),
       View(reinterpret_cast<std::byte *>(&zero), slab.element, 0, {}));
  for (int dim = 0; dim < modes.rank; ++dim)
    if (const int axis = modes.axes[dim]; !arrangement.is_modal(axis))
      modes.box[dim] = intersect(modes.box[dim], arrangement.solved.box[whole.dim_along(axis)]);
  if (arrangement.solved.count() == 0)
    return;
  invert(workers[tile.thread], modes, slab);
  if (coefficients.added_diagonal)
    drop_constants(modes, slab);
}

void Quotient::invert(Worker &worker, const Batch &modes, const Array &slab) const {
  constexpr Index most_groups = 16;
  const bool is_complex = slab.element == Element::complex;
  const banded::BandForm form = {1, 0, 0, {group_lanes, is_complex}, true, widest_vector_bits()};
  const Index size = form.group_size(), count = modes.count();
  worker.memory.resize(most_groups *
                       (2 * size + banded::Assembler::scratch_size(arrangement, form)));
  double *inverses = worker.memory.data(), *symbols = inverses + most_groups * size,
         *scratch = symbols + most_groups * size;
  Index offsets[most_groups * group_lanes];
  for (Index first = 0; first < count && worker.verdict != Verdict::needs_complex;
       first += most_groups * group_lanes) {
    const banded::Bundle tile = {first,
                                 std::min(most_groups, (count - first - 1) / group_lanes + 1),
                                 group_lanes, form.vector_bits};
    if (!worker.assembler.run(form, modes, tile, inverses, scratch))
      worker.verdict = Verdict::needs_complex;
    std::copy_n(inverses, tile.groups * size, symbols);
    worker.verdict = std::max(worker.verdict, banded::factor(form, inverses, tile.groups, scratch));
    modes.locate(slab, first, tile.all_lanes(), offsets);
    banded::scatter(tile, {inverses, is_complex, 0, size},
                    {slab.data<std::byte>(), slab.element, 0, offsets}, 1);
    for (Index lane = 0; lane < tile.all_lanes(); ++lane) {
      const Index at = lane / group_lanes * size + lane % group_lanes;
      const auto number = [&](const double *cells) {
        return Number(cells[at], is_complex ? cells[at + group_lanes] : 0);
      };
      const Number error = number(symbols) * number(inverses) - 1.0;
      worker.error = std::max(worker.error, std::abs(error.real()) + std::abs(error.imag()));
    }
  }
}

void Quotient::drop_constants(Batch modes, const Array &slab) const {
  OperatorDim dims[max_rank] = {};
  for (int dim = 0; dim < modes.rank; ++dim)
    if (const int axis = dims[dim].axis = modes.axes[dim]; coefficients.pins_mode_zero(axis)) {
      const Index zero = -arrangement.lowest_mode(axis);
      modes.box[dim] = intersect(modes.box[dim], {zero, zero + 1});
    }
  const Values multiplier(slab), pins(*coefficients.added_diagonal, std::span(dims, modes.rank));
  Index point[max_rank];
  for_each_point(modes.rank, modes.box, point, [&] {
    if (pins[point] != 0.0)
      multiplier.set(point, 0);
  });
}

Outcome Quotient::solve(std::span<Array *const> unknowns,
                        std::span<const Array *const> right_sides) {
  const System &system = arrangement.system;
  banded::Mask &mask = coefficients.masks[0];
  const bool is_finite = run(*filter, *mask.outbox(unknowns[0]),
                             system.inside_walls(system.unknowns[0]), *mask.screen(right_sides[0]));
  mask.deliver(*unknowns[0]);
  banded::require_finite(banded::largest_error(system, is_finite ? 0 : INFINITY));
  return {0, std::exchange(residual, std::nullopt)};
}

} // namespace fusion::solve::fourier
