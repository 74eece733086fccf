// When the ranks look up from stepping, at the clock and for signals, and what they then agree on.
#pragma once

#include "comm/communicator.h"
#include "core/command_line.h"

namespace fusion {

/// For a stand-alone program, as early as it can: starts the clock of `--walltime`, and catches
/// SIGTERM and SIGUSR1.
void watch_process();
/// Lets those signals end the process again, also one that has come already.
void release_signals();

/// Looking up takes a collective call, so it is done only some twenty times a second.
class Watch {
public:
  struct Look {
    bool is_busy;       ///< Some rank is.
    bool publishes;     ///< It is time to show readers the outputs' new records.
    bool takes;         ///< A checkpoint is due.
    std::string reason; ///< Why the run must stop here, if it must.
  };

  explicit Watch(const Options &options) : options(options) {}

  bool is_due(Index step) const { return step >= next_step; }
  /// Collective.
  Look look(const Communicator &ranks, Index step, bool is_busy);

  /// What to expect of a checkpoint until one has been timed.
  void expect(double seconds);
  /// Collective, as are the next two.
  void begin_checkpoint(const Communicator &ranks);
  /// Stepping goes on after a checkpoint, which may not be on disk yet.
  void resume(const Communicator &ranks);
  /// The checkpoint is on disk.
  void saved(const Communicator &ranks);

private:
  bool is_out_of_time(bool is_busy) const;

  const Options &options;
  Index next_step = 0, last_step = -1, stride = 1;
  // In seconds since the start, and the same on all ranks.
  double looked_at = 0, published_at = 0, asked_at = 0, resumed_at = 0;
  double longest_gap = 0, checkpoint_cost = 0;
};

} // namespace fusion
