#include "solve/banded/coefficients.h"

#include "run/run.h"
#include "solve/gauges.h"

#include <cstring>
#include <numbers>

namespace fusion::solve::banded {
namespace {

/// Opposite steps give exact conjugates, and a half turn is exactly real.
std::vector<Complex> roots_of_unity(Index n) {
  std::vector<Complex> roots(n);
  for (Index step = 0; 2 * step <= n; ++step) {
    const long double angle = 2 * std::numbers::pi_v<long double> * step / n;
    const double re = 4 * step == n ? 0 : static_cast<double>(std::cos(angle)),
                 im = 2 * step == n ? 0 : static_cast<double>(std::sin(angle));
    roots[(n - step) % n] = {re, -im};
    roots[step] = {re, im};
  }
  return roots;
}

} // namespace

Coefficients::Coefficients(const Arrangement &arrangement, const Division &division)
    : arrangement(arrangement), solved(arrangement.members.size()), division(division),
      varies(arrangement.system.domain().axes.size()), roots(varies.size()),
      pins_buffer(arrangement.system.run.memory) {
  for (int unknown = 0; unknown < std::ssize(solved); ++unknown)
    masks.emplace_back(arrangement, unknown);
  for (const int axis : arrangement.modal_axes) {
    roots[axis] = roots_of_unity(arrangement.system.axis(axis).size());
    varies[axis] = true;
  }
}

const Array *Coefficients::bring(std::optional<Shuttle> &shuttle, const Array &array) const {
  const System &system = arrangement.system;
  if (!shuttle)
    shuttle.emplace(system, division, array, system.domain().whole(array), false);
  return shuttle->fetch(&array);
}

void Coefficients::fetch(const Operator &op) {
  const std::size_t count = op.inputs.size();
  if (shuttles.empty()) {
    shuttles = std::vector<std::optional<Shuttle>>(count + masks.size() + 1);
    inputs.resize(count);
  }
  const auto note = [&](const Array &array) {
    for (const Dim &dim : std::span(array.dims, array.rank))
      varies[dim.axis] = true;
  };
  for (std::size_t i = 0; i < count; ++i) {
    note(*op.inputs[i]);
    // A mask comes by way of its copy.
    if (op.inputs[i]->element != Element::boolean)
      inputs[i] = bring(shuttles[i], *op.inputs[i]);
  }
  for (std::size_t u = 0; u < masks.size(); ++u) {
    masks[u].set_up(op);
    if (const Array *rows = masks[u].rows()) {
      note(*rows);
      solved[u] = bring(shuttles[count + u], *rows);
    }
  }
  added_diagonal = nullptr;
  if (op.has_free_constant) {
    spread_pins(op);
    added_diagonal = bring(shuttles.back(), pins);
  }
}

/// Makes an input of the pins. Systems that share a matrix have the same pins, and the first of
/// them stands for all.
void Coefficients::spread_pins(const Operator &op) {
  const Unknown &unknown = op.system.unknowns[0];
  const Batch &batch = arrangement.solved;
  const auto keeps = [&](int axis) {
    return batch.dim_along(axis) < 0 || (vary_along(axis) && !arrangement.is_modal(axis));
  };
  if (!pins.origin) {
    pins = reduced_share(op.system, unknown, keeps);
    pins_buffer.house(pins, Box(pins.owned));
  }
  std::byte *first = View(pins).at(pins.rank, pins.owned);
  std::memset(first, 0, span_of(pins) * bytes_of(pins.element));

  AxisList dropped;
  Box standing = op.system.inside_walls(unknown);
  pinned_axes.clear();
  for (int dim = 0; dim < unknown.rank(); ++dim) {
    const int axis = unknown.dims[dim].axis;
    if (keeps(axis))
      continue;
    dropped.add(axis);
    if (op.gauges->is_batch(dim))
      standing[dim].end = standing[dim].begin + 1;
    else
      pinned_axes.push_back(axis);
  }
  const Values weights(pins, unknown.dims);
  for (const Pin &pin : op.pins)
    if (contains(unknown.rank(), standing, pin.place.index))
      weights.set(pin.place.index, pin.weight);
  if (ProcessGrid *group = op.system.domain().grid(unknown.layout).group(dropped))
    group->communicator().combine(first, span_of(pins), pins.element, Combiner::sum);
}

bool Coefficients::vary_along(int axis) const { return axis >= 0 && varies[axis]; }

bool Coefficients::are_complex() const {
  const auto has_complex = [&](const auto &reader) {
    return std::ranges::any_of(reader.terms, [&](const Term &term) {
      return inputs[term.coefficient]->element == Element::complex;
    });
  };
  const System &system = arrangement.system;
  return system.is_complex() && (std::ranges::any_of(system.unknowns, has_complex) ||
                                 std::ranges::any_of(system.links, has_complex));
}

} // namespace fusion::solve::banded
