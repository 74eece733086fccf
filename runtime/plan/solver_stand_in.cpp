#include "plan/solver_stand_in.h"

#include <fmt/format.h>

namespace fusion {

SolverStandIn::SolverStandIn(Rehearsal &rehearsal, solve::Equation &real)
    : rehearsal(rehearsal), real(real) {
  // The twist may be worked out in the first step.
  if (real.system.is_twisted())
    rehearsal.keep_computing();
}

Index SolverStandIn::bytes(Domain &domain, int rank) const {
  if (is_in_slices && real.takes_slices(domain))
    return solve::banded::SliceSolver::forecast_bytes(real.system);
  Index bytes = outlook ? outlook->bytes(domain) : 0;
  if (may_be_reached())
    bytes += real.forecast_bytes(domain, rank, inputs);
  if (!real.takes_singles(domain))
    for (const Array *array : operands)
      bytes += solve::Widening::forecast_bytes(domain, *array, rank);
  return bytes;
}

solve::SharedBytes SolverStandIn::shared_bytes(Domain &domain) const {
  return may_be_reached() ? real.forecast_shared(domain) : solve::SharedBytes{};
}

void SolverStandIn::set_operator(Items<const Array *> given, const MethodArguments &) {
  inputs = given;
  if (!std::exchange(is_set_up, true) && real.goes_by_chains())
    find_chains();
  std::vector<int> &axes = real.system.input_axes.emplace();
  for (const Array *input : inputs)
    std::ranges::copy(axes_of(*input), std::back_inserter(axes));
}

void SolverStandIn::find_chains() {
  const Site site = real.system.site;
  try {
    outlook.emplace(real.system, inputs);
  } catch (const solve::Failure &misfit) {
    return rehearsal.admit_doubt(
        fmt::format("the solve at line {} cannot go along chains: {}", site.line, misfit.reason));
  }
  if (const int twist = outlook->chains.form.twist;
      twist != no_input && rehearsal.doubts(axes_of(*inputs[twist])))
    rehearsal.admit_doubt(fmt::format("the twist of the solve at line {} may be wrong", site.line));
  rehearsal.supercells.push_back(outlook->describe(rehearsal.imagined));
  const auto count = [this](Domain &domain) { return outlook->traffic(domain); };
  account = &rehearsal.open_account({real.name(), "solve", site, count});
}

void SolverStandIn::solve(Items<Array *> unknowns, Items<const Array *> right_sides) {
  account ? rehearsal.charge(*account) : leave_out();
  operands = right_sides;
  operands.insert(operands.end(), unknowns.begin(), unknowns.end());
  for (Array *unknown : unknowns) {
    rehearsal.use(unknown->layout);
    rehearsal.skip(axes_of(*unknown));
    rehearsal.makes_up(*unknown);
  }
}

bool SolverStandIn::takes_slices(Domain &domain) {
  is_in_slices = true;
  return real.takes_slices(domain);
}

void SolverStandIn::conclude_lines() {
  is_set_up = is_in_slices = true;
  leave_out();
}

void SolverStandIn::leave_out() const {
  rehearsal.leave_out(
      fmt::format("what the solve at line {} sends is not counted", real.system.site.line));
}

} // namespace fusion
