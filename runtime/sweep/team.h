// Hands the pieces of a sweep to a rank's threads, and keeps account of their time.
#pragma once

#include "comm/waiting.h"
#include "core/underflow.h"
#include "profile/timers.h"
#include "sweep/partition.h"

#include <omp.h>

namespace fusion::sweep {

enum class Dealing : std::uint8_t {
  in_runs,  ///< Threads keep their pieces, and so stay with the memory that they touched first.
  in_turn,  ///< Like cards, so that each thread's part of a sum is the same in every run.
  on_demand ///< Whichever thread is free takes the next.
};

/// It lives for one run of a sweep. All that the rank does meanwhile without it leaves every thread
/// but one idle.
class Team {
public:
  /// The timeline shows its work as that of `timer`.
  Team(Timers &timers, const Timer &timer, int threads, bool flushes)
      : timers(timers), timer(timer), threads(threads), flushes(flushes) {}
  Team(const Team &) = delete;
  Team &operator=(const Team &) = delete;
  ~Team() {
    const double ended = Context::now();
    timer.show(started, ended);
    timers.idle_seconds +=
        (threads - 1) * (ended - started - (Waiting::seconds() - waited)) - helped;
  }

  double seconds() const { return Context::now() - started; }

  /// Calls `first(piece, thread)` for each piece and then, if there are seams, `second`.
  template <class First, class Second>
  void share(const Partition &partition, Dealing dealing, const First &first,
             const Second &second) {
    if (partition.pieces() == 1) {
      const Underflow underflow(flushes);
      first(everywhere(), 0);
      return fence();
    }
    double busy = 0;
    const double begin = Context::now();
#pragma omp parallel reduction(+ : busy)
    {
      const Underflow underflow(flushes);
      busy += take_pieces(partition, dealing, first);
      if (partition.seam_dim() >= 0) {
#pragma omp barrier
        busy += take_pieces(partition, dealing, second);
      }
    }
    helped += busy - (Context::now() - begin);
  }

private:
  /// Makes a thread's streaming stores visible before whatever it does next.
  static void fence() {
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
  }

  /// Gives the seconds for which the calling thread has worked.
  template <class Action>
  double take_pieces(const Partition &partition, Dealing dealing, const Action &action) const {
    const int thread = omp_get_thread_num();
    const double begin = Context::now();
    // NOLINTBEGIN(bugprone-branch-clone): their schedules differ.
    if (dealing == Dealing::in_runs) {
#pragma omp for schedule(static) nowait
      for (Index number = 0; number < partition.pieces(); ++number)
        action(partition.piece(number), thread);
    } else if (dealing == Dealing::in_turn) {
#pragma omp for schedule(static, 1) nowait
      for (Index number = 0; number < partition.pieces(); ++number)
        action(partition.piece(number), thread);
    } else {
#pragma omp for schedule(dynamic) nowait
      for (Index number = 0; number < partition.pieces(); ++number)
        action(partition.piece(number), thread);
    }
    // NOLINTEND(bugprone-branch-clone)
    fence();
    const double end = Context::now();
    timer.show(begin, end, thread);
    return end - begin;
  }

  Timers &timers;
  const Timer &timer;
  int threads;
  bool flushes;
  double started = Context::now(), waited = Waiting::seconds();
  double helped = 0; ///< The threads' working time, less the time that it took.
};

} // namespace fusion::sweep
