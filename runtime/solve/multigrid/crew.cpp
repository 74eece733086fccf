#include "solve/multigrid/crew.h"

#include "comm/packing.h"
#include "solve/backend.h"

#include <atomic>

namespace fusion::solve::multigrid {
namespace {

/// Throws on every rank the failure of the first that has one.
void agree(Communicator &ranks, const std::optional<Failure> &own) {
  const auto first = static_cast<int>(-ranks.most(-(own ? ranks.rank() : ranks.size())));
  if (first == ranks.size())
    return;
  Failure failure = own.value_or(Failure{});
  ranks.broadcast(&failure.kind, sizeof failure.kind, first);
  ranks.broadcast(&failure.residual, sizeof failure.residual, first);
  ranks.broadcast(failure.reason, first);
  throw std::move(failure);
}

} // namespace

void run_tasks(Communicator &ranks, Index tasks, int threads,
               const std::function<void(Index, int)> &action) {
  std::atomic<Index> first_failed = tasks;
  std::exception_ptr thrown;
  std::vector<std::atomic<Index>> taken(threads);
  const auto work_through = [&](int run, int thread) {
    const Interval numbers = portion(tasks, threads, run);
    for (Index task = 0; (task = numbers.begin + taken[run]++) < numbers.end;)
      try {
        if (task < first_failed)
          action(task, thread);
      } catch (...) {
#pragma omp critical(multigrid_thrown)
        if (task < first_failed) {
          first_failed = task;
          thrown = std::current_exception();
        }
      }
  };
  if (threads == 1) {
    work_through(0, 0);
  } else {
#pragma omp parallel for schedule(static) num_threads(threads)
    for (int thread = 0; thread < threads; ++thread)
      for (int other = 0; other < threads; ++other)
        work_through((thread + other) % threads, thread);
  }
  std::optional<Failure> failure;
  try {
    if (thrown)
      std::rethrow_exception(thrown);
  } catch (const Failure &own) {
    failure = own;
  }
  agree(ranks, failure);
}

} // namespace fusion::solve::multigrid
