// Spans of time and counts of steps, as a command line gives them.
#pragma once

#include "fusion/types.h"

#include <optional>
#include <string>

namespace fusion {

/// Seconds, from `90s`, `1.5h`, `1h30m`, `23:50:00` or Slurm's `2-12:00:00`. Anything else, and a
/// form that schedulers read in different ways, is a usage error of `option`.
double parse_duration(const std::string &text, Text option);

/// Nothing unless the text is just a number; a usage error if that is no positive whole one.
std::optional<Index> parse_steps(const std::string &text, Text option);

} // namespace fusion
