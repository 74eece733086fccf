// The rows of the timing report, as one rank counts them.
#pragma once

#include "comm/communicator.h"
#include "fusion/context.h"
#include "profile/report.h"
#include "profile/trace.h"

#include <deque>

namespace fusion {

struct Timer {
  std::string name, kind;
  Site site;
  Index calls = 0;
  double seconds = 0;
  double bytes = 0, flops = 0; ///< Of a kernel.
  Trace *trace = nullptr;

  /// For the timeline, if there is one.
  void show(double begin, double end, int thread = 0) const {
    if (trace)
      trace->add(*this, thread, begin, end);
  }
};

/// Adds its own lifetime to a timer.
class Stopwatch {
public:
  enum Call : std::uint8_t { same_call, new_call };

  explicit Stopwatch(Timer &timer, Call call = new_call) : timer(timer) { timer.calls += call; }
  Stopwatch(const Stopwatch &) = delete;
  Stopwatch &operator=(const Stopwatch &) = delete;
  ~Stopwatch() {
    const double ended = Context::now();
    timer.seconds += ended - started;
    timer.show(started, ended);
  }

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

  /// Of all the timers of a kind.
  double seconds_of(std::string_view kind) const;

  /// Collective. Those that any rank used, the slowest first.
  std::vector<Report::Region> summarise(Communicator &ranks) const;

  std::optional<Trace> trace; ///< Set, if at all, before any timer is made.
  /// How long the rank's threads have had nothing to do in sweeps, all added up.
  double idle_seconds = 0;

private:
  std::deque<Timer> timers;
};

} // namespace fusion
