// A transform in a rehearsal: it computes nothing, but looks at a filter's multiplier.
#pragma once

#include "plan/rehearsal.h"
#include "spectral/forecast.h"
#include "spectral/transforms.h"

namespace fusion {

class TransformStandIn final : public spectral::DeclaredTransform {
public:
  TransformStandIn(Rehearsal &rehearsal, spectral::Problem problem, Text label, int threads,
                   Site site);

  void prepare() override {}
  void set_multiplier(const Launch &multiplier) override;
  void run(const Launch &load, const Launch &store) override;
  void run_part(const Launch &, const Launch &, std::span<const Interval>,
                Stopwatch::Call) override {}

  /// For the modes that it keeps now.
  const spectral::Forecast &costs();

private:
  /// The modes that are kept by the teams which have one box of the batch.
  struct Kept {
    Box box;
    spectral::Support support;
  };

  spectral::Support survey(const Launch &multiplier, const Box &box);
  void note_growth(const Launch &multiplier);
  void doubt(const std::string &reason);
  /// Works out the costs. A box that is not yet known keeps what `first_support` gives for it.
  void reckon(const spectral::SupportOf &first_support);

  Rehearsal &rehearsal;
  const int threads;
  Account &account;
  std::vector<int> multiplier_axes, result_axes;
  double plane_points = 1, batch_points = 1; ///< Of the multiplier.
  std::map<std::vector<Index>, Kept> kept;
  std::optional<spectral::Forecast> known_costs;
  /// Of a multiplier too large to survey: the modes at a few points of the batch.
  std::map<std::vector<Index>, spectral::Support> samples;
};

} // namespace fusion
