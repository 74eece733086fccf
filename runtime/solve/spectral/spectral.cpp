// The method `spectral`: transforms along the circulant axes, and a band solve for each mode.
#include "run/run.h"
#include "solve/banded/banded.h"
#include "solve/gauges.h"
#include "solve/spectral/constants.h"
#include "solve/spectral/quotient.h"

namespace fusion::solve {
namespace fourier {
namespace {

/// The part of an unknown's spectrum that a rank solves for. It includes the walls.
Box spectrum_box(const Division &division, Domain &domain, const Array &share, int rank) {
  const banded::Batch batch = division.share(rank);
  Box box = domain.whole(share);
  for (int dim = 0; dim < batch.rank; ++dim)
    box[dim_along(share, batch.axes[dim])] = batch.box[dim];
  return box;
}

/// The modes of one unknown, and the ways to and from them.
struct Spectrum {
  Spectrum(const Arrangement &arrangement, const Division &division, const Unknown &unknown)
      : modes(arrangement.system.share_of(unknown, 0)), buffer(arrangement.system.run.memory) {
    const System &system = arrangement.system;
    modes.element = Element::complex;
    (&unknown == system.unknowns.data() ? system.run.spectra : buffer)
        .house(modes, spectrum_box(division, system.domain(), modes, system.ranks().rank()));
    const auto make = [&](TransformKind kind) {
      spectral::Problem problem = problem_of(arrangement, division, unknown, kind);
      problem.mode_array = &modes;
      return spectral::make_transform(system.run, std::move(problem));
    };
    forward = make(TransformKind::forward);
    inverse = make(TransformKind::inverse);
  }

  Array modes;
  banded::Buffer buffer;
  std::unique_ptr<Transform> forward, inverse;
};

class ModalLines final : public Backend {
public:
  explicit ModalLines(const System &system)
      : system(system), arrangement(system, true), division(arrangement, system.domain()),
        batch(division.solved_share(system.ranks().rank())), coefficients(arrangement, division) {
    for (const Unknown &unknown : system.unknowns)
      arrays.push_back(&spectra.emplace_back(arrangement, division, unknown).modes);
  }

  /// A pin at a point would couple the modes.
  bool pins() const override { return false; }

  void set_up(const Operator &op, const Settings &) override {
    is_singular = op.has_free_constant;
    if (!is_singular)
      return factor(op);
    // A pin is no use on a row that has no bearing on solvability.
    for (const Spot spot : {Spot::middle, Spot::first})
      try {
        return factor_pinned(op, spot);
      } catch (const Failure &failure) {
        if (failure.kind != Failure::singular)
          throw;
      }
    factor_pinned(op, Spot::last);
  }

  Outcome solve(std::span<Array *const> unknowns, banded::Arrays right_sides) override {
    std::deque<banded::Mask> &masks = coefficients.masks;
    for (std::size_t u = 0; u < spectra.size(); ++u)
      run(*spectra[u].forward, spectra[u].modes, spectra[u].modes.owned,
          *masks[u].screen(right_sides[u]));
    if (is_singular)
      constants->subtract();
    double error = lines->solve(arrays, arrays);
    for (std::size_t u = 0; u < spectra.size(); ++u) {
      if (!run(*spectra[u].inverse, *masks[u].outbox(unknowns[u]),
               system.inside_walls(system.unknowns[u]), spectra[u].modes))
        error = INFINITY;
      masks[u].deliver(*unknowns[u]);
    }
    return lines->conclude(error);
  }

private:
  void factor(const Operator &op) {
    coefficients.fetch(op);
    if (!lines)
      lines.emplace(coefficients, batch);
    lines->factor();
  }

  void factor_pinned(Operator op, Spot spot) {
    op.gauges->make_pins(op, spot, pinned);
    op.pins = pinned;
    factor(op);
    if (!constants || !constants->is_current())
      constants.emplace(coefficients, batch, spectra[0].modes);
    constants->set_up(*op.gauges);
  }

  const System &system;
  Arrangement arrangement;
  Division division;
  banded::Batch batch;
  banded::Coefficients coefficients;
  std::deque<Spectrum> spectra;
  std::vector<const Array *> arrays; ///< Their modes.
  std::optional<banded::LineSolver> lines;
  bool is_singular = false;
  std::vector<Pin> pinned;
  std::optional<Constants> constants;
};

bool has_modes(const System &system) {
  return std::ranges::any_of(system.axes, &SystemAxis::circulant);
}

std::unique_ptr<Backend> make(const System &system, Method method) {
  if (!has_modes(system))
    return banded_entry.make(system, method);
  if (Quotient::suits(Arrangement(system, true)))
    return std::make_unique<Quotient>(system);
  return std::make_unique<ModalLines>(system);
}

/// What is a back end's own, and what it shares.
std::pair<Index, SharedBytes> forecast(const System &system, Domain &domain) try {
  if (!has_modes(system))
    return {banded_entry.forecast_bytes(system, domain, Method::spectral), {}};
  const Arrangement arrangement(system, true);
  const Division division(arrangement, domain);
  const auto transform_bytes = [&](const Unknown &unknown, TransformKind kind) {
    return forecast_transform(problem_of(arrangement, division, unknown, kind), domain,
                              system.run.threads);
  };
  if (Quotient::suits(arrangement)) {
    const auto [workspace, multiplier] = transform_bytes(system.unknowns[0], TransformKind::filter);
    return {multiplier, {0, workspace}};
  }
  Index own = banded::forecast_lines(arrangement, division, domain);
  SharedBytes shared;
  for (const Unknown &unknown : system.unknowns) {
    const Box box = spectrum_box(division, domain, System::share_of(domain, unknown, 0), 0);
    (&unknown == system.unknowns.data() ? shared.spectrum : own) +=
        volume(unknown.rank(), box) * bytes_of(Element::complex);
    shared.transforms =
        std::max(shared.transforms, transform_bytes(unknown, TransformKind::forward).workspace);
  }
  return {own, shared};
} catch (const Failure &) {
  return {};
}

} // namespace
} // namespace fourier

const MethodEntry spectral_entry = {
    fourier::make,
    [](const System &system, Domain &domain, Method) {
      return fourier::forecast(system, domain).first;
    },
    [](const System &system, Domain &domain) { return fourier::forecast(system, domain).second; }};

} // namespace fusion::solve
