// What a solve along chains would take and send on the ranks of a plan.
#pragma once

#include "plan/forecast.h"
#include "solve/chains/schedule.h"

namespace fusion::solve::chains {

class Outlook {
public:
  /// The inputs are whole, and only the twist need hold values. Throws a misfit.
  Outlook(const System &system, std::span<const Array *const> inputs);

  /// Of the fullest rank.
  Index bytes(Domain &domain) const;
  /// Of one solve.
  Traffic traffic(Domain &domain) const;
  Forecast::Supercells describe(Domain &domain) const;

  const Chains chains;

private:
  Outlook(const Form &form, std::span<const Array *const> inputs);
};

} // namespace fusion::solve::chains
