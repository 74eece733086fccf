// Takes an equation's part in a rehearsal.
#pragma once

#include "plan/rehearsal.h"
#include "solve/chains/outlook.h"
#include "solve/equation.h"

namespace fusion {

/// Solves nothing.
class SolverStandIn final : public Solver {
public:
  SolverStandIn(Rehearsal &rehearsal, solve::Equation &real);

  /// None for a solve that a run is known not to reach.
  Index bytes(Domain &domain, int rank) const;
  solve::SharedBytes shared_bytes(Domain &domain) const;

  void set_operator(Items<const Array *> given, const MethodArguments &arguments) override;
  void solve(Items<Array *> unknowns, Items<const Array *> right_sides) override;
  void solve_lines(const Tile &, Items<const Array *>, const Array &, const Array &) override {}
  bool takes_slices(Domain &domain) override;
  void conclude_lines() override;

private:
  bool may_be_reached() const { return is_set_up || !rehearsal.saw_all(); }
  void find_chains();
  void leave_out() const;

  Rehearsal &rehearsal;
  solve::Equation &real;
  std::vector<const Array *> inputs, operands;
  std::optional<solve::chains::Outlook> outlook;
  Account *account = nullptr; ///< Only chains have one.
  bool is_set_up = false, is_in_slices = false;
};

} // namespace fusion
