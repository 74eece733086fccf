#include "checkpoint/watch.h"

#include "comm/waiting.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <span>

namespace fusion {
namespace {

constexpr double look_interval = 0.05, publish_interval = 1;
/// Bounds the wait if steps suddenly become slow.
constexpr Index longest_stride = 256;

std::atomic<int> caught = 0;
std::atomic<double> terminated_at = 0;
double started = Context::now();
bool is_watching = false;

void handle(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGTERM, SIGUSR1})
    sigaction(number, &action, nullptr);
}

/// A program that is stuck within a step must not need SIGKILL. Schedulers and launchers may both
/// send SIGTERM, but at once.
void note_signal(int number) {
  constexpr double patience = 5;
  if (number == SIGTERM && terminated_at == 0) {
    terminated_at = Context::now();
  } else if (number == SIGTERM && Context::now() - terminated_at > patience) {
    std::signal(SIGTERM, SIG_DFL);
    std::raise(SIGTERM);
  }
  caught = number;
}

void take_largest(const Communicator &ranks, std::span<double> values) {
  const Waiting waiting;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_MAX,
                ranks.handle());
}

double elapsed(const Communicator &ranks) {
  double seconds = Context::now() - started;
  take_largest(ranks, {&seconds, 1});
  return seconds;
}

} // namespace

void watch_process() {
  started = Context::now();
  is_watching = true;
  handle(note_signal);
  // A file that passes the limit on its size then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void release_signals() {
  if (!is_watching)
    return;
  handle(SIG_DFL);
  if (caught != 0)
    std::raise(caught);
}

void Watch::expect(double seconds) { checkpoint_cost = std::min(seconds, options.walltime / 10); }

bool Watch::is_out_of_time(bool is_busy) const {
  // For the launcher to start and end the job, which the program's clock does not see.
  const double margin =
      std::min(options.walltime / 3, 3.0) + std::min(options.walltime / 100, 60.0);
  // One that is under way, or that begins before the next look, must be waited for.
  const int checkpoints =
      1 + (is_busy || options.checkpoint_steps + options.checkpoint_seconds > 0);
  return looked_at + 1.5 * (longest_gap + checkpoints * checkpoint_cost) + margin >=
         options.walltime;
}

Watch::Look Watch::look(const Communicator &ranks, Index step, bool is_busy) {
  double facts[] = {Context::now() - started, static_cast<double>(caught), is_busy ? 1.0 : 0.0};
  take_largest(ranks, facts);
  const auto [now, signal, busy] = facts;
  const bool has_stepped = last_step >= 0;
  if (has_stepped) {
    const double gap = std::max(now - looked_at, 1e-9);
    longest_gap = std::max(longest_gap, gap);
    const double fitting = look_interval / gap * static_cast<double>(step - last_step);
    stride = static_cast<Index>(
        std::clamp(fitting, 1.0, static_cast<double>(std::min(2 * stride, longest_stride))));
  } else {
    resumed_at = now;
  }
  looked_at = now;
  last_step = step;
  const Index every = options.checkpoint_steps;
  next_step = step + std::min(stride, every > 0 ? every - step % every : stride);

  Look look = {busy > 0, busy == 0 && now - published_at >= publish_interval, false, ""};
  if (look.publishes)
    published_at = now;
  // A job always takes a step, or one with too little time would be queued again for ever.
  if (has_stepped && options.walltime > 0 && is_out_of_time(look.is_busy))
    look.reason = "--walltime is nearly up";
  if (signal > 0)
    look.reason = signal == SIGTERM ? "SIGTERM came" : "SIGUSR1 came";
  look.takes = has_stepped && (every > 0 ? step % every == 0
                                         : options.checkpoint_seconds > 0 &&
                                               now - resumed_at >= options.checkpoint_seconds);
  return look;
}

void Watch::begin_checkpoint(const Communicator &ranks) { asked_at = elapsed(ranks); }

void Watch::resume(const Communicator &ranks) { looked_at = resumed_at = elapsed(ranks); }

void Watch::saved(const Communicator &ranks) { checkpoint_cost = elapsed(ranks) - asked_at; }

} // namespace fusion
