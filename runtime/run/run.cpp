#include "run/run.h"

#include "comm/waiting.h"
#include "io/params_file.h"
#include "plan/understudy.h"
#include "profile/roofs.h"

#include <omp.h>

namespace fusion {

Run::State(const Program &program, Options given, std::shared_ptr<Communicator> communicator)
    : program(program), options(std::move(given)), threads(omp_get_max_threads()),
      params(program.params), domain(std::move(communicator)),
      results(domain, memory, lanes, options),
      progress(ranks().is_root() ? options.progress : ProgressStyle::none), created(mark()) {
  if (!options.trace_file.empty() && !options.dry_run)
    timers.trace.emplace(ranks(), threads);
  if (!options.params_file.empty()) {
    std::string text;
    ranks().on_root([&] { text = load_params_file(options.params_file); });
    ranks().broadcast(text, 0);
    apply_params_file(params, text, options.params_file);
  }
  for (const std::string &setting : options.settings)
    params.set(setting);
}

void Run::simulate() {
  Context context(*this);
  try {
    try {
      program.simulate(context);
    } catch (const Interruption &stop) {
      context.end_stepping();
      interruption = stop.message;
    }
    split();
    results.close(interruption.empty());
  } catch (const LoneError &) {
    progress.erase();
    throw;
  } catch (Error &error) {
    progress.erase();
    error.note = checkpoints.abandon();
    if (const std::string note = results.abandon(); !note.empty())
      error.note += (error.note.empty() ? "" : "\nnote: ") + note;
    throw;
  }
}

void Run::split() {
  domain.split(workload, options.wishes);
  if (understudy)
    understudy->rehearsal.split(workload);
}

Index Run::table_bytes() const {
  Index bytes = 0;
  for (const auto &[key, table] : tables)
    bytes += std::ssize(table.values) * Index{sizeof(double)};
  return bytes;
}

Run::Mark Run::mark() const {
  return {now(), ranks().traffic(), Waiting::seconds(), timers.idle_seconds,
          timers.seconds_of("write") + timers.seconds_of("checkpoint")};
}

/// Useful time is what a thread spends neither waiting for other ranks nor idle in a sweep.
static Report::Efficiency efficiency_between(const Run &run, const Run::Mark &began,
                                             const Run::Mark &ended) {
  Communicator &ranks = run.ranks();
  const double elapsed = ended.seconds - began.seconds;
  const double own = elapsed - (ended.waiting_seconds - began.waiting_seconds);
  const double useful = own - (ended.idle_seconds - began.idle_seconds) / run.threads;
  const auto mean = [&](double value) {
    return ranks.combine(value, Combiner::sum) / ranks.size();
  };
  const double busiest = ranks.combine(own, Combiner::max);
  const double balance = mean(useful) / busiest;
  const double communication = busiest / ranks.combine(elapsed, Combiner::max);
  return {balance * communication, balance, communication, mean(own) / busiest};
}

Report Run::report() {
  // A shorter run would be slowed by measuring the roofs.
  constexpr double shortest_judged_seconds = 0.02;
  const Mark end = mark(), began = stepping_began.value_or(end),
             ended = stepping_ended.value_or(end);
  const auto most = [&](auto value) { return ranks().combine(value, Combiner::max); };
  const auto total = [&](Index value) { return ranks().combine(value, Combiner::sum); };

  Report report;
  report.program = program.name;
  report.ranks = ranks().size();
  report.threads = static_cast<int>(most(Index{threads}));
  report.steps = steps;
  report.setup_seconds = most(began.seconds - created.seconds);
  report.stepping_seconds = most(ended.seconds - began.seconds);
  report.total_seconds = most(end.seconds - created.seconds);
  report.memory_forecast_bytes = most(memory.reserved_bytes() + table_bytes());
  report.memory_peak_bytes = most(memory.resident_bytes() + table_bytes());
  report.bytes_sent = total(ended.traffic.bytes - began.traffic.bytes);
  report.messages_sent = total(ended.traffic.messages - began.traffic.messages);
  report.single = program.single;
  report.file_seconds = most(ended.file_seconds - began.file_seconds);
  if (steps > 0)
    report.efficiency = efficiency_between(*this, began, ended);
  if (report.stepping_seconds >= shortest_judged_seconds)
    report.roofs = measure_roofs(ranks(), program.single);
  for (std::size_t number = 0; number < domain.layouts.size(); ++number) {
    const Layout &layout = domain.layouts[number];
    report.splits.push_back({layout.name, domain.parts()[number].named(layout, domain.axes)});
  }
  report.solves = solvers.summarise();
  report.regions = timers.summarise(ranks());
  return report;
}

} // namespace fusion
