// For `--trace`: when each thread did what.
#pragma once

#include "comm/communicator.h"

namespace fusion {

struct Timer;

class Trace {
public:
  /// Collective. The ranks' timelines start together.
  Trace(const Communicator &ranks, int threads);

  /// Each thread may call it for itself. The times are those of `Context::now`.
  void add(const Timer &timer, int thread, double begin, double end) {
    if (std::vector<Event> &own = threads[thread].events; own.size() < most_events)
      own.push_back({&timer, begin, end});
  }

  /// Collective. Writes the JSON of Chrome's trace events.
  void write(Communicator &ranks, const std::string &path) const;

private:
  /// Of one thread. A longer timeline would be too large to open.
  static constexpr std::size_t most_events = 200'000;

  struct Event {
    const Timer *timer;
    double begin, end;
  };
  struct alignas(128) Thread {
    std::vector<Event> events;
  };

  std::string describe(int rank) const;

  std::vector<Thread> threads;
  double origin;
};

} // namespace fusion
