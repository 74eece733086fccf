#include "comm/job.h"
#include "plan/dry_run.h"
#include "run/run.h"

#include <cstdio>
#include <fmt/format.h>

namespace fusion {
namespace {

/// Ends the job for any fault that the other ranks may not share.
void guarded(const std::function<void()> &action) {
  try {
    action();
  } catch (const LoneError &error) {
    abort_job(error);
  } catch (const Error &) {
    throw;
  } catch (const std::bad_alloc &) {
    abort_job(Error("out of memory; use smaller sizes, or more ranks on more nodes"));
  } catch (const std::exception &error) {
    abort_job(Error(fmt::format("internal error: {}", error.what())));
  }
}

int run_with(const Program &program, Options options, const std::shared_ptr<Communicator> &ranks) {
  if (!options.answer.empty()) {
    if (ranks->is_root())
      std::puts(options.answer.c_str());
    return 0;
  }
  if (options.dry_run || options.trial_steps > 0)
    release_signals();
  if (options.dry_run) {
    guarded([&] { dry_run(program, std::move(options), *ranks); });
    return 0;
  }
  Run run(program, std::move(options), ranks);
  // Faults are caught here because the run's destruction, which frees communicators, is collective.
  guarded([&] { run.simulate(); });
  const Report report = run.report();
  ranks->on_root([&] {
    std::fputs(format_table(report).c_str(), stderr);
    if (!run.options.report_file.empty())
      write_report_file(report, run.options.report_file);
    if (!run.interruption.empty())
      fmt::print(stderr, "{}\n", run.interruption);
  });
  if (run.timers.trace)
    run.timers.trace->write(*ranks, run.options.trace_file);
  return run.interruption.empty() ? 0 : exit_unfinished;
}

} // namespace

int run_command(const Program &program, int argc, const char *const *argv,
                const std::shared_ptr<Communicator> &ranks) {
  int status = 0;
  try {
    ranks->obey_environment();
    status = run_with(program, parse_command_line(program, argc, argv), ranks);
  } catch (const Error &error) {
    if (ranks->is_root())
      std::fprintf(stderr, "%s%s%s\n", error.what(),
                   error.note.empty() ? "" : "\nnote: ", error.note.c_str());
    status = error.status;
  }
  // A launcher may end every rank as soon as one has failed, so none leaves before rank 0 is done.
  std::fflush(stdout);
  ranks->barrier();
  return status;
}

int run_main(const Program &program, int argc, char **argv) {
  watch_process();
  hdf5::start();
  const Job job(argc, argv);
  return run_command(program, argc, argv, std::make_shared<Communicator>(MPI_COMM_WORLD));
}

void check_bounds(const Array &array, Items<Index> point, Site site) {
  for (int dim = 0; dim < array.rank; ++dim) {
    const Index index = point.begin()[dim];
    if (const Interval window = array.window[dim]; index < window.begin || index >= window.end)
      abort_job(
          Error(fmt::format("internal error: index {} of dimension {} of '{}' is outside this "
                            "rank's {} to {}",
                            index, dim + 1, array.name, window.begin, window.end - 1),
                site));
  }
}

} // namespace fusion
