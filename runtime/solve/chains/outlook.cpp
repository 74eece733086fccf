#include "solve/chains/outlook.h"

#include "solve/chains/matrices.h"

namespace fusion::solve::chains {

Outlook::Outlook(const System &system, std::span<const Array *const> inputs)
    : Outlook(Form(system), inputs) {}

Outlook::Outlook(const Form &form, std::span<const Array *const> inputs)
    : chains(form, inputs, form.twist == no_input ? nullptr : inputs[form.twist]) {}

Index Outlook::bytes(Domain &domain) const {
  const Schedule schedule = Schedule::choose(chains, domain);
  Index most = 0, sweeps = 0;
  for (int seat = 0; seat < schedule.seats(); ++seat) {
    // A team's first member has the largest box, and only a builder has more than a share of rows.
    const bool leads = seat % schedule.team_size == 0;
    if (leads) {
      const int rank = schedule.rank_at[seat];
      sweeps = Population(schedule, rank).forecast_bytes();
      for (int unknown = 0; unknown < std::ssize(chains.form.system.unknowns); ++unknown)
        sweeps += Cargo::forecast_bytes(schedule, unknown, rank);
    }
    if (leads || !schedule.built(seat).empty())
      most = std::max(most, sweeps + Matrices::forecast_bytes(schedule, seat));
  }
  return most;
}

Traffic Outlook::traffic(Domain &domain) const {
  return Schedule::choose(chains, domain).traffic();
}

Forecast::Supercells Outlook::describe(Domain &domain) const {
  const Schedule schedule = Schedule::choose(chains, domain);
  const System &system = chains.form.system;
  Forecast::Supercells found{};
  found.name = system.unknowns[0].name;
  found.line = system.site.line;
  found.cells = chains.form.cells.count();
  found.count = std::ssize(chains.all);
  for (const Chain &chain : chains.all)
    ++found.sizes[chain.figure->cells];
  found.integrals = integrals_names[static_cast<int>(schedule.integrals)];
  found.matrix_bytes = schedule.entries() * Index{sizeof(Number)};
  found.heaviest_rows = schedule.heaviest_rows();
  found.heaviest_sweep = schedule.heaviest_sweep();
  return found;
}

} // namespace fusion::solve::chains
