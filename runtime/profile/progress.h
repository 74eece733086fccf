// Shows how far a run has come, on standard error.
#pragma once

#include "core/command_line.h"

#include <optional>
#include <string>

namespace fusion {

/// Where a run stood when the clock was started.
struct Outset {
  Index step = 0;
  double fraction = 0;
};

class Progress {
public:
  /// `automatic` is a bar on a terminal, and lines elsewhere.
  explicit Progress(ProgressStyle style);

  /// A job that `resumes` a run measures its rate from its own first step.
  void begin(double now, bool resumes = false);
  /// Cheap enough for every step: it shows something only now and then.
  void update(double now, Index step, double time, double fraction);
  /// Takes the bar away, before other text or at the end.
  void erase();

private:
  ProgressStyle style;
  double began = 0, next = 0;
  std::optional<Outset> outset;
  bool drawn = false;
};

/// The step, the time, the rate and, if `fraction` tells it, the time left.
std::string describe_progress(double seconds, Index step, double time, double fraction,
                              Outset outset = {});

} // namespace fusion
