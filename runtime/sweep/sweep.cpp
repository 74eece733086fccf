// Orders a sweep's stages around its halos.
#include "fusion/sweep.h"

#include "plan/understudy.h"
#include "run/run.h"
#include "sweep/backlog.h"

#include <deque>

namespace fusion {
namespace {

using sweep::HaloUse;

/// The halos before the first stage travel while the cores run. Those between stages are filled
/// among the rims, at their own place in the order.
class OverlappedSweep final : public Sweep {
public:
  OverlappedSweep(sweep::Backlog &backlog, sweep::Stages stages, Timer &timer)
      : backlog(backlog), stages(std::move(stages)), timer(timer) {}

  void add_stage(Items<StageDim> dims, Work work) override {
    stages.add(shapes.emplace_back(sweep::Stages::Shape{dims, work, &timer}));
    accesses.emplace_back();
  }

  void add_access(const Array &array, Items<Index> offsets) override {
    sweep::Access access = {&array, offsets.size() == 0, {}, {}};
    for (std::size_t dim = 0; 2 * dim < offsets.size(); ++dim) {
      access.least[dim] = offsets.begin()[2 * dim];
      access.greatest[dim] = offsets.begin()[2 * dim + 1];
    }
    accesses.back().push_back(access);
  }

  void defer(Items<Launch> launches) override {
    if (!backlog.is_open())
      return run(launches);
    auto next = exchanges.begin();
    for (std::size_t stage = 0; stage <= stages.count(); ++stage) {
      for (; next != exchanges.end() && next->stages_before == stage; ++next)
        backlog.add_halo(*next);
      if (stage < stages.count())
        backlog.add_stage(shapes[stage], accesses[stage], launches.begin()[stage]);
    }
    ++timer.calls;
  }

  void add_halo(Halo &halo, Array &array, Items<const Array *> givens, Items<Fill> fills) override {
    exchanges.push_back({&halo, &array, givens, fills, stages.count()});
  }

  void run(Items<Launch> launches) override {
    sweep::OpenSides open{};
    for (auto exchange = exchanges.begin(); exchange != exchanges.end(); ++exchange) {
      if (exchange->stages_before == 0) {
        // Two fills of one array must not cross.
        for (auto earlier = exchanges.begin(); earlier != exchange; ++earlier)
          if (earlier->array == exchange->array)
            finish(*earlier);
        start(*exchange);
      }
      note_open_sides(*exchange, open);
    }
    calls.assign(launches.begin(), launches.end());
    stages.prepare(calls, open, sweep::Depth::one_step);
    ++timer.calls;
    timer.seconds += stages.run(timer, exchanges, [](HaloUse &exchange) {
      if (exchange.stages_before > 0)
        start(exchange);
      finish(exchange);
    });
  }

private:
  static void start(HaloUse &exchange) {
    exchange.halo->start(*exchange.array, exchange.values());
    exchange.in_flight = true;
  }

  static void finish(HaloUse &exchange) {
    if (exchange.in_flight)
      exchange.halo->finish();
    exchange.in_flight = false;
  }

  void note_open_sides(HaloUse &exchange, sweep::OpenSides &open) const {
    for (int own = 0; own < exchange.array->rank; ++own) {
      const int dim = stages.position_of(exchange.array->dims[own].axis);
      const Fill fill = exchange.fills[own];
      if (fill == Fill::none)
        continue;
      for (int side = 0; side < 2; ++side)
        open[dim][side] |= exchange.stages_before == 0
                               ? exchange.halo->remote(own, side)
                               : fill == Fill::all_sides || stages.has_neighbour(dim, side);
    }
  }

  sweep::Backlog &backlog;
  sweep::Stages stages;
  Timer &timer;
  std::vector<sweep::Stages::Shape> shapes;
  std::vector<std::vector<sweep::Access>> accesses; ///< Of each stage.
  std::vector<sweep::Call> calls;
  std::vector<HaloUse> exchanges;
};

} // namespace

struct Schedule::State {
  Context &context;
  sweep::Backlog backlog{context};
  std::deque<OverlappedSweep> sweeps{};
};

Schedule::Schedule(Context &context) : state(new State{context}) {}

Schedule::~Schedule() { delete state; }

Sweep &Schedule::declare_sweep(Text label, int layout, Items<SweepDim> dims, Index bytes,
                               Site site) {
  Context &context = state->context;
  Timers &timers = context.internals().timers;
  Sweep &sweep =
      state->sweeps.emplace_back(state->backlog, sweep::Stages(context, layout, dims, bytes),
                                 timers[timers.add(label, "kernel", site)]);
  Understudy *understudy = context.internals().understudy;
  return understudy ? understudy->stand_in(sweep, layout, dims) : sweep;
}

void Schedule::tile_time(int layout, Items<int> axes, Index bytes, Items<const Array *> feeders) {
  state->backlog.open(layout, axes, bytes, feeders);
}

const Array &Schedule::steady(const Array &feeder) { return state->backlog.steady(feeder); }

void Schedule::fill(Halo &halo, Array &array, Items<const Array *> givens, Items<Fill> fills) {
  if (state->backlog.is_open())
    return state->backlog.add_halo({&halo, &array, givens, fills, 0});
  halo.fill(array, givens);
}

void Schedule::slice(Array &target, const Array &source, Items<int> axes, Items<Index> indices,
                     Site site) {
  if (state->backlog.is_open())
    return state->backlog.add_slice(target, source, axes, indices, site);
  state->context.slice(target, source, axes, indices, site);
}

void Schedule::later(Kernel work) {
  if (state->backlog.is_open())
    return state->backlog.add_follower(work);
  work({});
}

void Schedule::end_step() { state->backlog.end_step(); }

void Schedule::catch_up() { state->backlog.run(); }

} // namespace fusion
