// Takes the runtime's part in a rehearsal: `Context` asks it before any work, and lets it stand in
// for whatever a program declares.
#pragma once

#include "comm/array_redistribution.h"
#include "comm/reduction.h"
#include "fusion/program.h"
#include "fusion/solve.h"
#include "plan/memory_forecast.h"
#include "plan/rehearsal.h"
#include "spectral/problem.h"

namespace fusion {

namespace solve {
class Equation;
}

class Understudy {
public:
  Understudy(const Domain &real, int ranks, SplitWishes wishes, const Program &program)
      : rehearsal(real, ranks, std::move(wishes), program.steered_by_arrays),
        reproducible(program.reproducible) {}

  // Each charges its traffic, and says whether the one process should go on to do it.
  bool slice(Array &target, const Array &source, Site site);
  bool gather(const Array &target, const Array &source, Site site);
  bool scan(const Array &array, int axis, Site site);

  Sweep &stand_in(Sweep &real, int layout, Items<SweepDim> dims);
  Halo &stand_in(Halo &real, const Array &array, Items<HaloDim> dims, HaloNeeds needs, Site site);
  Reduction &stand_in(Reduction &real, const std::string &name, Items<ReductionItem> items,
                      const Summation &summation, Site site);
  Redistribution &stand_in(ArrayRedistribution &real, Site site);
  Transform &stand_in(spectral::Problem problem, Text label, int threads, Site site);
  Solver &stand_in(solve::Equation &real);

  Rehearsal rehearsal;
  MemoryForecast memory;

private:
  template <class StandIn, class... Arguments>
  StandIn &hire(Arguments &&...arguments) {
    auto made = std::make_shared<StandIn>(rehearsal, std::forward<Arguments>(arguments)...);
    cast.push_back(made);
    return *made;
  }

  bool reproducible;
  std::vector<std::shared_ptr<void>> cast;
  /// Counting takes long on many ranks, and many redistributions have the same shape.
  std::map<std::vector<Index>, std::optional<Traffic>> transposes;
};

} // namespace fusion
