// A dataset on its dimension scales, for `read` at positions.
#pragma once

#include "fusion/context.h"

#include <set>
#include <string>
#include <vector>

namespace fusion {

/// A value that lies `share` of the way from point `low` of a scale to point `high`.
struct Tap {
  Index low, high;
  double share;
};

/// Where a position lies among strictly rising points. Beyond their ends it wraps, or is clamped if
/// the period is 0.
Tap locate(const std::vector<double> &points, double period, double position);

/// What an input file was when the run first looked. Its own job may still be adding records, or
/// moving `latest` to a newer checkpoint, and yet all ranks and all reads must find one state.
struct Edition {
  std::string path; ///< Of a checkpoint: its index, and through no link.
  Index records = 0;
  bool is_checkpoint = false; ///< Known to rank 0.
};

struct Table {
  struct Scale {
    std::vector<double> points; ///< Strictly rising.
    int position;               ///< Which of the positions lies along it.
    Index stride;               ///< Negative where the file's scale falls.
    double period = 0;
    bool has_modes = false; ///< Values are 0 beyond its ends.
  };

  Edition edition;
  std::vector<Scale> scales;
  std::vector<double> values; ///< Two for each complex number.
  Index first = 0;            ///< The value at the start of every scale.
  std::set<int> holders;      ///< Of one record of an output: the reads that last asked for it.
};

} // namespace fusion
