#include "plan/dry_run.h"

#include "plan/balance.h"
#include "plan/understudy.h"
#include "run/run.h"

#include <cstdio>
#include <utility>

namespace fusion {
namespace {

Forecast rehearse(const Program &program, Options options, int ranks,
                  const std::shared_ptr<Communicator> &alone) {
  const SplitWishes wishes = std::exchange(options.wishes, {});
  options.progress = ProgressStyle::none;
  Run run(program, std::move(options), alone);
  Understudy understudy(run.domain, ranks, wishes, program);
  Rehearsal &rehearsal = understudy.rehearsal;
  run.understudy = &understudy;
  run.memory.promise_only();
  try {
    run.simulate();
  } catch (const Rehearsal::Enough &) {
    run.split();
  }

  Forecast forecast{};
  forecast.program = program.name;
  forecast.threads = run.threads;
  for (const Axis &axis : run.domain.axes)
    forecast.axes.emplace_back(axis.name, axis.size());
  const Balance balance{run.domain.axes, run.domain.layouts, run.workload,
                        rehearsal.busy_layouts()};
  forecast.division = balance.of(ranks, wishes);
  forecast.nearby = balance.best_near(ranks, wishes.prefer);
  rehearsal.settle(forecast);
  const Index others = run.table_bytes() + rehearsal.lane_bytes(run.lanes.of(*alone));
  understudy.memory.add_buffer(
      [&](Domain &domain, int rank) { return others + run.chains.forecast_bytes(domain, rank); });
  understudy.memory.settle(rehearsal.imagined, forecast);
  return forecast;
}

} // namespace

void dry_run(const Program &program, Options options, Communicator &ranks) {
  const auto alone = std::make_shared<Communicator>(ranks, ranks.rank());
  const int planned = options.planned_ranks > 0 ? options.planned_ranks : ranks.size();
  const auto format = options.json ? format_json : format_text;
  ranks.on_root([&] {
    std::fputs(format(rehearse(program, std::move(options), planned, alone)).c_str(), stdout);
  });
}

} // namespace fusion
