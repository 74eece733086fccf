// A dataset on its dimension scales, for `read` at positions.
#pragma once

#include "fusion/context.h"

#include <vector>

namespace fusion {

struct Table {
  struct Scale {
    std::vector<double> points; ///< Strictly rising.
    int position;               ///< Which of the positions lies along it.
    Index stride;               ///< Negative where the file's scale falls.
  };

  std::vector<Scale> scales;
  std::vector<double> values;
  Index first = 0; ///< The value at the start of every scale.
};

} // namespace fusion
