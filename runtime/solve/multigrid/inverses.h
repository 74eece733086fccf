// The cycles that may serve one operator, from the quickest to the most robust.
#pragma once

#include "solve/multigrid/level.h"

#include <optional>

namespace fusion::solve::multigrid {

/// A cycle, and what its results are to be multiplied by.
struct Inverse {
  Cycle &cycle;
  double factor;
};

/// Each but the first is made when it is first needed. Calls are collective.
class Inverses {
public:
  /// The operator must last. The design has the ample budget, and the factor for point smoothing.
  void start(const Stencil<double> &op, const Design &design);

  int count() const { return static_cast<int>(choices.size()); }
  Inverse operator[](int number);

private:
  struct Choice {
    bool by_points; ///< Or else by slices.
    bool is_ample;  ///< It ends in a large factorisation.
    std::unique_ptr<Cycle> cycle = nullptr;
  };

  void list_choices(bool tries_points);
  void make(Choice &choice, Arena &spare);

  const Stencil<double> *op = nullptr;
  std::optional<Design> design;
  bool flows = false;
  std::vector<Choice> choices;
};

} // namespace fusion::solve::multigrid
