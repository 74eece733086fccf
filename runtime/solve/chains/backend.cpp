// The method `response`, which is also `banded` along linked axes.
#include "solve/backend.h"
#include "run/run.h"
#include "solve/banded/line_solver.h"
#include "solve/chains/archive.h"
#include "solve/chains/matrices.h"

#include <fmt/format.h>

namespace fusion::solve {
namespace chains {
namespace {

using banded::Verdict;

class ChainBackend final : public Backend {
public:
  explicit ChainBackend(const System &system) : system(system), form(system) {}

  bool pins() const override { return false; }

  void set_up(const Operator &op, const Settings &) override {
    if (op.has_free_constant)
      throw Failure{Failure::misfit, "the operator leaves a constant free"};
    if (!population)
      arrange(op);
    archive.reset();
    for (Cargo &cargo : cargoes)
      cargo.set_up(op);
    Finding finding = factor(op, false);
    if (finding.verdict == Verdict::needs_pivots)
      finding = factor(op, true);
    require_regular(finding, "band matrix");
    is_delicate = finding.verdict == Verdict::delicate;
    measures = true;
    if (matrices)
      find_inverses();
  }

  Outcome solve(std::span<Array *const> unknowns,
                std::span<const Array *const> right_sides) override {
    for (std::size_t u = 0; u < unknowns.size(); ++u) {
      givens[u] = cargoes[u].fetch(*right_sides[u]);
      results[u] = cargoes[u].outbox(*unknowns[u]);
    }
    if (matrices) {
      population->take_moments(givens, field.data());
      matrices->apply(field.data());
    }
    const double error =
        banded::largest_error(system, population->finish(givens, results, field.data(), measures));
    for (std::size_t u = 0; u < unknowns.size(); ++u)
      cargoes[u].deliver(*unknowns[u]);
    banded::require_finite(error);
    Outcome outcome = {0, {}};
    if (std::exchange(measures, is_delicate))
      outcome.residual = error;
    if (matrices)
      outcome.factor_entries = schedule->entries();
    return outcome;
  }

  std::optional<std::filesystem::path> save_aid() override {
    if (!archive)
      return std::nullopt;
    archive->save(matrices->entries());
    return archive->path;
  }

private:
  void arrange(const Operator &op) {
    std::optional<LocalArray> twist;
    if (const Array *given = form.twist == no_input ? nullptr : op.inputs[form.twist])
      twist.emplace(system, *given, [&](int) { return system.domain().whole(*given); });
    chains.emplace(form, op.inputs, twist ? &twist->array : nullptr);
    schedule.emplace(Schedule::choose(*chains, system.domain()));
    const int rank = system.ranks().rank();
    for (int u = 0; u < std::ssize(system.unknowns); ++u)
      cargoes.emplace_back(*schedule, u);
    givens.resize(cargoes.size());
    results.resize(cargoes.size());
    population.emplace(*schedule, rank);
    if (!form.kept.empty())
      matrices.emplace(*schedule);
    field.resize(schedule->rows_of(schedule->chains_of(schedule->seat_of[rank])).size());
  }

  /// The worst of all ranks.
  Finding agree(const Finding &own) const {
    const auto verdict = static_cast<Verdict>(system.ranks().most(static_cast<Index>(own.verdict)));
    return {verdict,
            -system.ranks().most(-(own.verdict == verdict ? own.chain : std::ssize(chains->all)))};
  }

  Finding factor(const Operator &op, bool pivots) {
    population->clear(pivots);
    for (int d = 0; d < std::ssize(form.diagonals); ++d)
      population->pack(d, cargoes[form.carrier_of(form.diagonals[d])].fetch(op, form.diagonals[d]));
    return agree(population->factor());
  }

  void require_regular(const Finding &finding, Text matrix) const {
    if (finding.verdict < Verdict::singular)
      return;
    const std::string modes = chains->describe(chains->all[finding.chain]);
    const bool is_singular = finding.verdict == Verdict::singular;
    throw Failure{is_singular ? Failure::singular : Failure::not_finite,
                  fmt::format("the {}{}{} is {}", matrix, modes.empty() ? "" : " of ", modes,
                              is_singular ? "singular" : "not finite")};
  }

  void find_inverses() {
    const Run &run = system.run;
    if (run.options.takes_checkpoints() && system.repeats)
      archive.emplace(*schedule, population->fingerprint());
    if (archive && run.checkpoints.restarts() && archive->load(matrices->entries())) {
      if (system.ranks().is_root())
        fmt::print(stderr, "read the response matrices from '{}'\n", archive->path.string());
      return;
    }
    const Finding finding = agree(matrices->build(*population));
    if (finding.verdict != Verdict::sound)
      archive.reset();
    require_regular(finding, "response matrix");
    matrices->spread();
  }

  const System &system;
  const Form form;
  std::optional<Chains> chains;
  std::optional<Schedule> schedule;
  std::deque<Cargo> cargoes;
  std::optional<Population> population;
  std::optional<Matrices> matrices;
  std::optional<Archive> archive;
  std::vector<Rack> givens, results;
  std::vector<Number> field;
  bool is_delicate = false, measures = false;
};

std::unique_ptr<Backend> make(const System &system, Method) {
  return std::make_unique<ChainBackend>(system);
}

} // namespace
} // namespace chains

/// What it needs depends on the twist, so a plan asks `chains::Outlook` instead.
const MethodEntry chains_entry = {chains::make,
                                  [](const System &, Domain &, Method) { return Index{0}; }};

} // namespace fusion::solve
