// The time for which a thread has been held up by other ranks.
#pragma once

#include "fusion/context.h"

namespace fusion {

/// Adds its own lifetime to that time, which is read like a clock: by differences.
class Waiting {
public:
  Waiting() = default;
  Waiting(const Waiting &) = delete;
  Waiting &operator=(const Waiting &) = delete;
  ~Waiting() { total += Context::now() - started; }

  static double seconds() { return total; }

private:
  static inline thread_local double total = 0;
  double started = Context::now();
};

} // namespace fusion
