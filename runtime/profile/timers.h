// The rows of the timing report, as one rank counts them.
#pragma once

#include "comm/communicator.h"
#include "fusion/context.h"
#include "profile/report.h"

#include <deque>

namespace fusion {

struct Timer {
  std::string name, kind;
  Site site;
  Index calls = 0;
  double seconds = 0;
};

/// Adds its own lifetime to a timer.
class Stopwatch {
public:
  enum Call : std::uint8_t { same_call, new_call };

  explicit Stopwatch(Timer &timer, Call call = new_call) : timer(timer) { timer.calls += call; }
  Stopwatch(const Stopwatch &) = delete;
  Stopwatch &operator=(const Stopwatch &) = delete;
  ~Stopwatch() { timer.seconds += Context::now() - started; }

private:
  Timer &timer;
  double started = Context::now();
};

/// Every rank must make the same timers, in the same order.
class Timers {
public:
  int add(std::string_view name, std::string_view kind, Site site);
  Timer &operator[](int number) { return timers[number]; }
  /// The timer that matches, which is made if there is none.
  Timer &find(std::string_view name, std::string_view kind, Site site);

  /// Collective. Those that any rank used, the slowest first.
  std::vector<Report::Region> summarise(Communicator &ranks) const;

private:
  std::deque<Timer> timers;
};

} // namespace fusion
