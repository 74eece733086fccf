#include "solve/banded/banded.h"

#include "run/run.h"
#include "solve/banded/line_solver.h"

namespace fusion::solve {
namespace banded {
namespace {

class BandedBackend final : public Backend {
public:
  explicit BandedBackend(const System &system)
      : arrangement(system, false), division(arrangement, system.domain()),
        coefficients(arrangement, division), results(system.unknowns.size()),
        givens(system.unknowns.size()) {
    for (const Unknown &unknown : system.unknowns)
      shuttles.emplace_back(system, division, system.share_of(unknown, system.ranks().rank()),
                            reach_of(arrangement, unknown), true);
  }

  bool pins() const override { return true; }

  void set_up(const Operator &op, const Settings &) override {
    coefficients.fetch(op);
    if (!lines)
      lines.emplace(coefficients, division.solved_share(op.system.ranks().rank()));
    lines->factor();
  }

  Outcome solve(std::span<Array *const> unknowns, Arrays right_sides) override {
    std::deque<Mask> &masks = coefficients.masks;
    for (std::size_t u = 0; u < unknowns.size(); ++u) {
      givens[u] = shuttles[u].fetch(masks[u].screen(right_sides[u]));
      results[u] = shuttles[u].outbox(masks[u].outbox(unknowns[u]));
    }
    const double error = lines->solve(results, givens);
    for (std::size_t u = 0; u < unknowns.size(); ++u) {
      shuttles[u].deliver(*masks[u].outbox(unknowns[u]));
      masks[u].deliver(*unknowns[u]);
    }
    return lines->conclude(error);
  }

private:
  Arrangement arrangement;
  Division division;
  Coefficients coefficients;
  std::deque<Shuttle> shuttles;
  std::optional<LineSolver> lines;
  std::vector<const Array *> results, givens;
};

/// Those of the fullest rank.
Index count_matrices(const Arrangement &arrangement, const Division &division) {
  const System &system = arrangement.system;
  Batch matrices = division.share(0);
  for (int dim = 0; system.input_axes && dim < matrices.rank; ++dim)
    if (const int axis = matrices.axes[dim];
        !arrangement.is_modal(axis) && std::ranges::count(*system.input_axes, axis) == 0)
      matrices.box[dim] = {0, 1};
  return matrices.count();
}

std::unique_ptr<Backend> make(const System &system, Method) {
  return std::make_unique<BandedBackend>(system);
}

Index forecast_bytes(const System &system, Domain &domain, Method) try {
  const Arrangement arrangement(system, false);
  const Division division(arrangement, domain);
  Index bytes = forecast_lines(arrangement, division, domain);
  for (const Unknown &unknown : system.unknowns) {
    const Demand demand(domain, division, System::share_of(domain, unknown, 0),
                        reach_of(arrangement, unknown), true);
    // Where an unknown moves, so do its coefficients.
    const Index points = demand.moves ? volume(demand.dims, demand.needed[0][0]) : 0,
                sharing = division.share(0).count() / count_matrices(arrangement, division);
    bytes += (points + std::ssize(unknown.terms) * points / sharing) * bytes_of(unknown.element);
  }
  return bytes;
} catch (const Failure &) {
  return 0;
}

/// Lines may be, but not the copies that masks and shuttles make.
bool takes_singles(const System &system, Domain &domain) try {
  const Arrangement arrangement(system, false);
  const Division division(arrangement, domain);
  for (int u = 0; u < std::ssize(system.unknowns); ++u)
    if (const Unknown &unknown = system.unknowns[u];
        Mask::is_needed(arrangement, u) ||
        Demand(domain, division, System::share_of(domain, unknown, 0),
               reach_of(arrangement, unknown), true)
            .moves)
      return false;
  return true;
} catch (const Failure &) {
  return false;
}

} // namespace

Index forecast_lines(const Arrangement &arrangement, const Division &division, Domain &domain) {
  const System &system = arrangement.system;
  Index bytes = LineSolver::forecast_bytes(arrangement, count_matrices(arrangement, division),
                                           system.run.threads);
  for (int u = 0; u < std::ssize(system.unknowns); ++u)
    if (Mask::is_needed(arrangement, u)) {
      const Array share = System::share_of(domain, system.unknowns[u], 0);
      bytes += volume(share.rank, share.owned) * bytes_of(share.element);
    }
  return bytes;
}

} // namespace banded

const MethodEntry banded_entry = {banded::make, banded::forecast_bytes, nullptr,
                                  banded::takes_singles};

} // namespace fusion::solve
