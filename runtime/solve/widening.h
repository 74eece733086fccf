// Lends a solver, which works in double precision, copies of the arrays that are in single.
#pragma once

#include "run/arrays.h"

namespace fusion::solve {

class Widening {
public:
  /// Collective. Gives an array, or a copy of its owned points that lasts until the next call with
  /// the same `place`.
  Array *lend(const Array &array, std::size_t place, Arrays &arrays, int threads);
  /// Rounds what `lend` gave for an array back into it.
  static void take_back(const Array &array, const Array &lent);

  /// What lending an array takes on a rank.
  static Index forecast_bytes(Domain &domain, const Array &array, int rank);

private:
  std::map<std::size_t, Array *> copies;
};

} // namespace fusion::solve
