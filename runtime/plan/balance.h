// How well numbers of ranks divide a program's arrays.
#pragma once

#include "core/splits.h"
#include "plan/forecast.h"

#include <set>

namespace fusion {

struct Balance {
  Forecast::Division of(int ranks, const SplitWishes &wishes) const;
  /// The best few counts from half to twice `ranks`, some below and some above it, rising.
  std::vector<Forecast::Division> best_near(int ranks, const std::string &prefer) const;

  std::span<const Axis> axes;
  std::span<const Layout> layouts;
  const Workload &workload;
  const std::set<int> &busy; ///< The layouts that count.
};

} // namespace fusion
