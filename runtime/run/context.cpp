// Hands each call of generated code to the part of the run that does it.
#include "comm/collectives.h"
#include "comm/halo_exchange.h"
#include "comm/reduction.h"
#include "core/fills.h"
#include "core/text.h"
#include "plan/room.h"
#include "plan/understudy.h"
#include "profile/laps.h"
#include "run/run.h"

#include <chrono>
#include <cstdio>

namespace fusion {
namespace {

List list_of(const std::vector<double> &items) { return {items.data(), std::ssize(items)}; }

/// A dry run leaves large arrays untouched.
bool skips(Run &run, const Array &array) {
  return run.understudy && array.rank > 0 && !run.understudy->rehearsal.admits(array);
}

void read_array(Run &run, Array &array, const DatasetName &name, Site site) {
  if (skips(run, array))
    return;
  const Stopwatch stopwatch(run.timers.find(array.name, "read", site));
  Reading(run.domain, run.tables, name, site).fill(array, run.memory);
}

const Table *table_of(Run &run, const DatasetName &name, Items<Text> scales, int holder,
                      Site site) {
  const std::vector<std::string> labels(scales.begin(), scales.end());
  Reading reading(run.domain, run.tables, name, site);
  if (const Table *known = reading.find_table(labels, holder))
    return known;
  const Stopwatch stopwatch(run.timers.find(name.dataset, "read", site));
  return reading.load_table(labels, holder);
}

} // namespace

bool Context::param(Text name, bool fallback) {
  return std::get<bool>(state.params.resolve(name, fallback));
}

Index Context::param(Text name, Index fallback) {
  return std::get<Index>(state.params.resolve(name, fallback));
}

double Context::param(Text name, double fallback) {
  return std::get<double>(state.params.resolve(name, fallback));
}

Text Context::param(Text name, Text fallback) {
  return std::get<std::string>(state.params.resolve(name, std::string(fallback))).c_str();
}

List Context::param(Text name, List fallback) {
  std::vector<double> items(fallback.items, fallback.items + fallback.count);
  return list_of(std::get<std::vector<double>>(state.params.resolve(name, std::move(items))));
}

List Context::make_list(Items<double> items) {
  // A list that is made in every step is kept once.
  for (const std::vector<double> &list : state.lists)
    if (std::ranges::equal(std::as_bytes(std::span(list)), std::as_bytes(std::span(items))))
      return list_of(list);
  return list_of(state.lists.emplace_back(items));
}

void Context::define_axis(Text name, AxisKind kind, double a, double b, Index n, Site site) {
  state.domain.axes.emplace_back(name, kind, a, b, n, site);
}

void Context::define_axis(Text name, AxisKind kind, Index n, Site site) {
  define_axis(name, kind, 0, 0, n, site);
}

void Context::define_modes(Text name, AxisKind kind, int base, Site site) {
  state.domain.axes.emplace_back(name, kind, state.domain.axes[base], std::nullopt, site);
}

void Context::define_modes(Text name, AxisKind kind, int base, Index most, Site site) {
  state.domain.axes.emplace_back(name, kind, state.domain.axes[base], most, site);
}

Index Context::size(int axis) const { return state.domain.axes[axis].size(); }

double Context::spacing(int axis) const { return state.domain.axes[axis].spacing(); }

double Context::length(int axis) const { return state.domain.axes[axis].length(); }

Index Context::count(int axis, Points points) const {
  return state.domain.axes[axis].count(points);
}

double Context::coordinate(int axis, Points points, Index index) const {
  return state.domain.axes[axis].coordinate(points, index);
}

void Context::declare_layout(Text name, Items<int> axes) {
  state.domain.layouts.push_back({name, axes});
}

Interval Context::slots(int layout, int axis) const {
  return state.domain.slots(axis, state.domain.grid(layout).along(axis));
}

Array &Context::declare_array(Text name, Element element, int layout, Items<Dim> dims,
                              Lifetime lifetime) {
  Array &array = state.arrays.declare(name, element, layout, dims, lifetime);
  array.nests = state.host != nullptr;
  state.workload.add(array);
  if (state.understudy)
    state.understudy->memory.add_array(array, lifetime);
  return array;
}

Array &Context::reordered(Array &array, Items<int> axes) {
  return state.arrays.reordered(array, axes);
}

void Context::declare_output(Text name, Items<OutputItem> items, Site site) {
  if (!state.writes_results())
    return;
  state.results.declare(name, items);
  state.output_timers.push_back(state.timers.add(name, "write", site));
}

void Context::set_storage(Text output, Storage storage) {
  state.results.set_storage(output, storage);
}

void Context::declare_state(Items<OutputItem> items, bool steps, Site site) {
  if (state.writes_results())
    state.checkpoints.declare(items, steps, site);
}

void Context::allocate() {
  if (!state.domain.layouts.empty()) {
    state.split();
    if (!state.understudy)
      require_room(state);
  }
  state.arrays.allocate(state.threads);
  for (ArrayRedistribution &redistribution : state.redistributions)
    redistribution.prepare(state);
  state.transforms.prepare();
}

Halo &Context::declare_halo(const Array &array, Items<HaloDim> dims, HaloNeeds needs, Site site) {
  Timer &timer = state.timers.find(array.name, "exchange", site);
  Halo &halo = *state.halos.emplace_back(plan_halo(state.domain, state.memory, timer,
                                                   static_cast<int>(state.halos.size()), array,
                                                   dims, needs, site));
  return state.understudy ? state.understudy->stand_in(halo, array, dims, needs, site) : halo;
}

void Context::tabulate(Array &array, Profile profile) {
  if (!skips(state, array))
    fusion::tabulate(array, state.domain.axis(array, 0), profile);
}

void Context::read(Array &array, Text path, Text dataset, Site site) {
  read_array(state, array, {path, dataset, widened(array.element)}, site);
}

void Context::read(Array &array, Text path, Text dataset, Index record, Site site) {
  read_array(state, array, {path, dataset, widened(array.element), record}, site);
}

const Table *Context::open_table(Text path, Text dataset, Element element, Items<Text> scales,
                                 Site site) {
  return table_of(state, {path, dataset, element}, scales, -1, site);
}

const Table *Context::open_table(Text path, Text dataset, Element element, Items<Text> scales,
                                 Index record, int holder, Site site) {
  return table_of(state, {path, dataset, element, record}, scales, holder, site);
}

void Context::slice(Array &target, const Array &source, Items<int> axes, Items<Index> indices,
                    Site site) {
  if (state.understudy && !state.understudy->slice(target, source, site))
    return;
  const Stopwatch stopwatch(state.timers.find(source.name, "slice", site));
  fusion::slice(state.domain, state.lanes, target, source, axes, indices);
}

void Context::gather(Array &target, const Array &source, Site site) {
  if (state.understudy && !state.understudy->gather(target, source, site))
    return;
  const Stopwatch stopwatch(state.timers.find(source.name, "gather", site));
  fusion::gather(state.domain, state.lanes, target, source);
}

void Context::scan(Array &array, int axis, Site site) {
  if (state.understudy && !state.understudy->scan(array, axis, site))
    return;
  const Stopwatch stopwatch(state.timers.find(array.name, "scan", site));
  fusion::scan(state.domain, state.lanes, state.memory, array, axis, state.program.reproducible);
}

void Context::clear(Array &array, Combiner combiner) {
  if (!skips(state, array))
    fusion::clear(array, combiner, state.threads);
}

Reduction &declare_reduction(Context &context, Items<ReductionItem> items, int layout,
                             Items<int> axes, Site site) {
  Run &run = context.internals();
  std::vector<std::string> names;
  for (const ReductionItem &item : items)
    names.emplace_back(item.array->name);
  Timer &timer = run.timers.find(join(names, ", "), "combine", site);
  const Summation summation = {layout, axes, run.program.reproducible,
                               run.options.integrals == Integrals::local};
  Reduction &reduction = *run.reductions.emplace_back(
      plan_reduction(run.domain, run.lanes, timer, items, summation, run.threads));
  return run.understudy ? run.understudy->stand_in(reduction, timer.name, items, summation, site)
                        : reduction;
}

void Context::swap(Array &a, Array &b) { state.arrays.swap(a, b); }

void Context::poison(Array &array) {
  if (!skips(state, array))
    fusion::poison(array);
}

void Context::open_outputs() {
  // With no layouts nothing has yet looked at `--split`, and a bad one must cost no results.
  state.split();
  state.solvers.check_options(state);
  if (state.writes_results())
    state.checkpoints.open_results();
}

void Context::record(int output, Index step, double time, Items<const Array *> arrays) {
  if (!state.writes_results())
    return;
  const Stopwatch stopwatch(state.timers[state.output_timers[output]]);
  state.results[output].record(step, time, arrays);
}

bool Context::restarts() const { return state.checkpoints.restarts(); }

void Context::restore(Array &array, Text name) {
  if (!state.host || !state.host->restore(array, name))
    state.checkpoints.restore(array, name);
}

void Context::await_host(Index step, double time, Items<OutputItem> fields) {
  state.host->await(step, time, fields);
}

bool Context::poll(Index step, bool last) {
  if (state.host && (!state.writes_results() || state.host->revisits(step)))
    return false;
  if (state.writes_results())
    return state.checkpoints.poll(step, last);
  return !state.understudy && !last && step >= state.options.trial_steps;
}

void Context::checkpoint(Index step, double time, Items<const Array *> arrays) {
  // A trial ends here, where tiled steps have caught up, and with nothing to say.
  if (!state.writes_results())
    throw Interruption{};
  state.checkpoints.take(step, time, arrays);
}

void Context::print(bool value) { print(value ? "true" : "false"); }

void Context::print(Index value) { print(std::to_string(value).c_str()); }

void Context::print(double value) { print(show(value).c_str()); }

void Context::print(Complex value) { print(show(value).c_str()); }

void Context::print(Text value) { state.line.append(" ").append(value); }

void Context::end_line() {
  if (state.ranks().is_root() && !state.understudy) {
    state.progress.erase();
    std::puts(state.line.erase(0, 1).c_str());
    std::fflush(stdout);
  }
  state.line.clear();
}

void Context::fail(Text message, Site site) {
  if (!state.understudy || state.understudy->rehearsal.believes_checks())
    throw Error(message, site);
}

bool Context::heeds(bool alarm) {
  return (!state.understudy || state.understudy->rehearsal.believes_alarm()) && alarm;
}

void Context::begin_stepping() {
  if (state.understudy)
    state.understudy->rehearsal.begin_stepping();
  state.ranks().barrier();
  state.stepping_began = state.mark();
  state.stepping_ended.reset();
  state.progress.begin(now(), state.checkpoints.restarts());
}

void Context::progress(Index step, double time, double fraction) {
  if (state.understudy)
    return state.understudy->rehearsal.end_step(fraction);
  ++state.steps;
  state.progress.update(now(), step, time, fraction);
}

void Context::end_stepping() {
  if (state.understudy)
    state.understudy->rehearsal.end_stepping();
  state.stepping_ended = state.mark();
  if (state.stepping_began)
    note_lap(state.ranks().rank(), state.stepping_began->seconds - state.created.seconds,
             state.stepping_ended->seconds - state.stepping_began->seconds);
  state.progress.erase();
}

double Context::now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace fusion
