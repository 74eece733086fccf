// A method, with the language's treatment of singular systems round it.
#pragma once

#include "solve/backend.h"
#include "solve/gauges.h"

namespace fusion::solve {

/// Where a system leaves a constant free, this solves it for its right side less the constant that
/// makes it solvable, and gives the solution whose `mean` is zero. Calls are as those of `Backend`.
class Gauged {
public:
  explicit Gauged(const System &system) : system(system), gauges(system) {}

  /// Replaces the method.
  void use(std::unique_ptr<Backend> method);
  void set_up(std::span<const Array *const> inputs, const Settings &settings);
  Outcome solve(std::span<Array *const> unknowns, std::span<const Array *const> right_sides);
  Backend *method() const { return backend.get(); }
  bool is_regular() const { return !gauges.any(); }

private:
  void set_up_with_pins(Operator op, const Settings &settings);
  /// Solves for a right side of ones, once after each set-up.
  Outcome find_response(const Array &unknown, const Array &right_side);
  /// Turns a solution of the pinned system into one of the singular, and leaves in `values` the
  /// constants that this takes from the right side.
  void unpin(Array &unknown);
  Outcome solve_with_pins(Array &unknown, const Array &right_side);
  Outcome solve_one(Array &unknown, const Array &right_side);

  const System &system;
  std::unique_ptr<Backend> backend;
  Gauges gauges;
  std::vector<Pin> pins;
  Spot spot = Spot::middle;
  bool iterates = false, has_response = false, is_skewed = false;
  Array *response = nullptr, *spare_right_side = nullptr;
  std::vector<Number> values, responses_at_pins; ///< For each system.
};

} // namespace fusion::solve
