// A pin adds w to the diagonal at a point p. If y and z solve the pinned system for the right sides
// b and 1, then x = y - c z with c = y_p / z_p is zero at p, so the pin does nothing, and A x = b -
// c.
#include "solve/gauged.h"

#include "run/run.h"
#include "solve/methods.h"

namespace fusion::solve {
namespace {

/// `w z_p` is the number of points if every row bears alike on whether the system is solvable. If
/// it is this many times more, `y - c z` cancels too many digits, and a second solve restores them.
constexpr double most_skew = 1e3;

Outcome worse(Outcome a, const Outcome &b) {
  a.iterations = std::max(a.iterations, b.iterations);
  if (b.residual && !(a.residual && *a.residual >= *b.residual))
    a.residual = b.residual;
  return a;
}

void clear(Array &array) {
  Number zero;
  View zeros(array);
  zeros.origin = reinterpret_cast<std::byte *>(&zero);
  std::ranges::fill(zeros.strides, 0);
  copy(array.element, array.rank, array.owned, View(array), zeros);
}

} // namespace

void Gauged::use(std::unique_ptr<Backend> method) { backend = std::move(method); }

void Gauged::set_up(std::span<const Array *const> inputs, const Settings &settings) {
  Operator op = {system, inputs, {}};
  gauges.find(op);
  op.has_free_constant = gauges.any();
  op.gauges = gauges.any() ? &gauges : nullptr;
  iterates = is_iterative(settings.method);
  has_response = false;
  if (gauges.any() && backend->pins())
    set_up_with_pins(op, settings);
  else
    backend->set_up(op, settings);
}

/// A pin is no use on a row that has no bearing on solvability. With one-sided differences, only
/// the row at the upstream end has any.
void Gauged::set_up_with_pins(Operator op, const Settings &settings) {
  for (spot = Spot::middle;; spot = spot == Spot::middle ? Spot::first : Spot::last) {
    gauges.make_pins(op, spot, pins);
    op.pins = pins;
    try {
      return backend->set_up(op, settings);
    } catch (const Failure &failure) {
      if (failure.kind != Failure::singular || spot == Spot::last)
        throw;
    }
  }
}

Outcome Gauged::solve_one(Array &unknown, const Array &right_side) {
  Array *const unknowns[] = {&unknown};
  const Array *const right_sides[] = {&right_side};
  return backend->solve(unknowns, right_sides);
}

Outcome Gauged::find_response(const Array &unknown, const Array &right_side) {
  if (!response) {
    response = &system.run.arrays.allocate_like(unknown, system.run.threads);
    spare_right_side = &system.run.arrays.allocate_like(right_side, system.run.threads);
  }
  // An iteration that began from the last operator's response would give other bits.
  clear(*response);
  clear(*spare_right_side);
  values.assign(gauges.systems(), -1);
  gauges.subtract(*spare_right_side, values);
  const Outcome outcome = solve_one(*response, *spare_right_side);
  gauges.pick(*response, spot, responses_at_pins);
  const auto points = static_cast<double>(gauges.points_in_each());
  double most = 0, least = 1;
  for (const Pin &pin : pins) {
    const Number at_pin = responses_at_pins[gauges.system_of(pin.place.index)];
    most = std::max(most, std::abs(pin.weight * at_pin) / points);
    least = std::min(least, std::abs(pin.weight * at_pin));
  }
  is_skewed = system.ranks().most(most > most_skew);
  if (system.ranks().most(least < 1e-10))
    throw Failure{Failure::singular, "the matrix is singular, and no constant that is taken from "
                                     "the right side makes it solvable"};
  has_response = true;
  return outcome;
}

void Gauged::unpin(Array &unknown) {
  gauges.pick(unknown, spot, values);
  for (Index number = 0; number < gauges.systems(); ++number)
    if (gauges.is_free(number))
      values[number] /= responses_at_pins[number];
  gauges.subtract(unknown, values, response);
}

Outcome Gauged::solve_with_pins(Array &unknown, const Array &right_side) {
  Outcome outcome = has_response ? Outcome{0, {}} : find_response(unknown, right_side);
  if (iterates) {
    gauges.pick(unknown, spot, values);
    gauges.subtract(unknown, values);
  }
  outcome = worse(solve_one(unknown, right_side), outcome);
  unpin(unknown);
  if (is_skewed) {
    copy(right_side.element, right_side.rank, right_side.owned, View(*spare_right_side),
         View(right_side));
    gauges.subtract(*spare_right_side, values);
    outcome = worse(solve_one(unknown, *spare_right_side), outcome);
    unpin(unknown);
  }
  return outcome;
}

Outcome Gauged::solve(std::span<Array *const> unknowns, std::span<const Array *const> right_sides) {
  if (!gauges.any() || backend->removes_means())
    return backend->solve(unknowns, right_sides);
  Array &unknown = *unknowns[0];
  const Outcome outcome = backend->pins() ? solve_with_pins(unknown, *right_sides[0])
                                          : backend->solve(unknowns, right_sides);
  gauges.mean(unknown, values);
  gauges.subtract(unknown, values);
  return outcome;
}

} // namespace fusion::solve
