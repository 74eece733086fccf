// `--solver phi=METHOD`.
#pragma once

#include "solve/methods.h"

namespace fusion::solve {

struct Choice {
  std::string unknown;
  Method method;
  Arguments arguments;
};

/// The method is spelt as after `using`, but its arguments are literals. Throws a usage error.
Choice parse_choice(std::string_view text);

} // namespace fusion::solve
