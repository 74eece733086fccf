#include "solve/petsc/shared_engine.h"

#include "core/error.h"
#include "core/text.h"
#include "solve/petsc/loader.h"

#include <chrono>
#include <cstdio>
#include <fmt/format.h>
#include <thread>
#include <utility>

namespace fusion::solve::petsc {
namespace {

bool ends_within(MPI_Request &request, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  int ended = 0;
  while (MPI_Test(&request, &ended, MPI_STATUS_IGNORE), !ended) {
    if (std::chrono::steady_clock::now() > deadline)
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

void warn(Site site, const std::vector<std::string> &unused, const std::string &advice) {
  if (!unused.empty())
    fmt::print(stderr, "{}:{}:{}: warning: PETSc has not used {}; {}\n", site.file, site.line,
               site.column, join(unused, ", "), advice);
}

Failure failure_of(const Verdict &verdict) {
  if (verdict.kind == Verdict::singular)
    return {Failure::singular, "the matrix is singular"};
  if (verdict.kind == Verdict::out_of_memory)
    return {Failure::unavailable,
            fmt::format("the factors do not fit in memory ({})", verdict.reason)};
  return {Failure::unavailable, fmt::format("the matrix cannot be factored ({})", verdict.reason)};
}

} // namespace

void SharedEngine::start(const OptionValues &global_options) {
  if (!plugin)
    plugin = &load_plugin(ranks);
  static bool has_started = false;
  // Libraries may have several runs in a process, each on ranks of its own.
  if (!ranks.most(!has_started))
    return;
  std::vector<std::string> unused;
  guarded([&] { unused = plugin->start(ranks.handle(), global_options); });
  has_started = true;
  if (ranks.is_root())
    warn(system.site, unused,
         fmt::format("the options of a solve that uses PETSc start with its unknown, as in "
                     "-{}_ksp_type",
                     system.unknowns[0].name));
}

Tolerances SharedEngine::set_up(Problem problem, const Recipe &recipe, Tolerances tolerances) {
  options_are_checked &= options == recipe.options;
  options = recipe.options;
  entries.reset();
  gathering.reset();
  if (Gathering::suits(problem, recipe, ranks))
    gathering.emplace(problem, ranks);
  choose_workers(problem.rows > 0);
  if (first_worker == ranks.size())
    return tolerances;

  Index count = -1;
  const Verdict verdict = work([&] {
    tolerances = engine->configure(std::move(problem), recipe, tolerances);
    Verdict result = engine->prepare();
    count = engine->factor_entries().value_or(-1);
    return result;
  });
  if (verdict.kind != Verdict::done) {
    engine.reset();
    throw failure_of(verdict);
  }
  ranks.broadcast(&tolerances, sizeof tolerances, first_worker);
  if (count = ranks.most(count); count >= 0)
    entries = count;
  return tolerances;
}

Verdict SharedEngine::solve(std::span<const double> right_side, std::span<double> solution,
                            double reduction, Index most_iterations) {
  if (gathering)
    gathering->take(right_side);
  Verdict verdict = work([&] {
    return engine->solve(gathering ? gathering->right_side : right_side,
                         gathering ? gathering->solution : solution, reduction, most_iterations);
  });
  if (gathering)
    gathering->give(solution);
  warn_of_unused_options();
  return verdict;
}

void SharedEngine::choose_workers(bool has_rows) {
  if (!ranks.most(!workers || has_rows != (engine != nullptr)))
    return;
  engine.reset();
  workers = std::make_unique<Communicator>(ranks, has_rows);
  first_worker = static_cast<int>(-ranks.most(has_rows ? -ranks.rank() : -ranks.size()));
  if (has_rows)
    engine = plugin->make_engine(workers->handle());
}

void SharedEngine::guarded(const std::function<void()> &action) {
  std::string message;
  first_failure = ranks.size();
  try {
    action();
  } catch (const std::runtime_error &error) {
    message = fmt::format("PETSc stopped: {}", error.what());
    first_failure = ranks.rank();
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &first_failure, 1, MPI_INT, MPI_MIN, ranks.handle(), &request);
  // Ranks that met no error may be waiting for this one within PETSc, and would do so for ever.
  if (!message.empty() && !ends_within(request, std::chrono::seconds(10)))
    throw LoneError(Error(message, system.site));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (first_failure == ranks.size())
    return;
  engine.reset();
  ranks.broadcast(message, first_failure);
  throw Failure{Failure::unavailable, message};
}

Verdict SharedEngine::work(const std::function<Verdict()> &action) {
  Verdict verdict;
  guarded([&] {
    if (engine)
      verdict = action();
  });
  Index numbers[] = {verdict.kind, verdict.iterations};
  ranks.broadcast(numbers, sizeof numbers, first_worker);
  verdict.kind = static_cast<Verdict::Kind>(numbers[0]);
  verdict.iterations = numbers[1];
  if (verdict.kind != Verdict::done)
    ranks.broadcast(verdict.reason, first_worker);
  return verdict;
}

void SharedEngine::warn_of_unused_options() {
  if (std::exchange(options_are_checked, true))
    return;
  work([&] {
    const std::vector<std::string> unused = engine->unused_options();
    if (workers->is_root())
      warn(system.site, unused, "check the spelling, and that it suits the other options");
    return Verdict();
  });
}

} // namespace fusion::solve::petsc
