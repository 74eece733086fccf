#include "checkpoint/checkpoints.h"

#include "checkpoint/comparison.h"
#include "core/text.h"
#include "io/checkpoint_folder.h"
#include "io/relay.h"
#include "run/run.h"
#include "spectral/history.h"

#include <cstring>
#include <fmt/format.h>

namespace fusion {
namespace {

/// What a node is taken to write in a second, until a checkpoint has been timed.
constexpr double assumed_rate = 100e6;

constexpr Text fall_backs_key = "fall_backs";

/// These say where the run ends. They follow from the params, so they lapse if those change.
bool decides_the_end(std::string_view name) {
  return name == "fusion.stop" || name == "fusion.limit";
}

std::vector<std::uint64_t> words_of(const void *value, Element element) {
  std::vector<std::uint64_t> words(element == Element::complex ? 2 : 1);
  std::memcpy(words.data(), value, bytes_of(element));
  return words;
}

Index share_bytes(Domain &domain, const Array &array) {
  return array.rank > 0 && relay::writes(domain, array)
             ? volume(array.rank, array.owned) * bytes_of(array.element)
             : 0;
}

} // namespace

Checkpoints::Checkpoints(Run &run) : run(run), watch(run.options) {}

Provenance Checkpoints::provenance() const { return {run.program, run.params, history}; }

Timer &Checkpoints::timer(bool stages) const {
  return run.timers.find(stages ? "staged state" : "state", "checkpoint", site);
}

void Checkpoints::declare(Items<OutputItem> given, bool steps, Site place) {
  items = given;
  site = place;
  // With no steps there is no moment at which to stop early.
  if (!steps)
    release_signals();
  run.results.reserve();
  if (!run.options.restart)
    return;
  const Stopwatch stopwatch(run.timers.find("checkpoint", "read", site));
  saved = SavedState::newest(run.results.checkpoint_folder(), run.ranks());
  if (!saved)
    return;
  if (!can_go_on(steps)) {
    saved.reset();
    return run.results.overwrite();
  }
  newest_step = saved->manifest.step;
  run.transforms.plans.wisdom = saved->manifest.tuning;
  // Other params may give an operator on which the first choice works.
  if (const auto entry = run.transforms.plans.wisdom.extract(fall_backs_key); entry && !has_changed)
    run.solvers.resume(entry.mapped());
}

bool Checkpoints::can_go_on(bool steps) {
  // Through the same text as the saved one, which replaces what is not UTF-8.
  const Manifest &old = saved->manifest,
                 present =
                     parse_manifest(to_json_text(describe_state(run.domain, items, provenance())));
  const std::vector<std::string> changed = changes(old, present);
  if (std::vector<std::string> found = misfits(old, present); !found.empty()) {
    found.insert(found.end(), changed.begin(), changed.end());
    throw Error(fmt::format("cannot restart from '{}', whose grid or fields differ:\n  {}\nnote: "
                            "to start another run from its fields, use 'read'",
                            saved->path.string(), join(found, "\n  ")));
  }
  has_changed = !changed.empty();
  // With no steps to take, it would only put the new params' name on the old results.
  if (has_changed && !steps) {
    if (run.ranks().is_root())
      fmt::print(stderr, "starting afresh, since the spec has no 'run', and\n  {}\n",
                 join(changed, "\n  "));
    return false;
  }
  history = old.changes;
  for (const std::string &change : changed)
    history += fmt::format("step {}: {}\n", old.step, change);
  if (run.ranks().is_root())
    fmt::print(stderr, "restarting from '{}' at step {}{}{}\n", saved->path.string(), old.step,
               has_changed ? "\n  " : "", join(changed, "\n  "));
  return true;
}

void Checkpoints::restore(Array &array, Text name) {
  const Manifest::Field *field = saved->manifest.find(name);
  if (!field || (has_changed && decides_the_end(name)))
    return;
  const Stopwatch stopwatch(run.timers.find("checkpoint", "read", site), Stopwatch::same_call);
  run.ranks().together([&] {
    explained(fmt::format("cannot read the checkpoint '{}'", saved->path.string()),
              [&] { saved->read(*field, array, run.memory); });
  });
}

Node &Checkpoints::own_node() { return node ? *node : node.emplace(run.ranks()); }

void Checkpoints::prepare() {
  Index own = 0;
  double total = 0;
  for (const OutputItem &item : items) {
    own += share_bytes(run.domain, *item.array);
    total += static_cast<double>(volume(item.array->rank, run.domain.whole(*item.array)) *
                                 bytes_of(item.array->element));
  }
  watch.expect(total / own_node().count / assumed_rate);
  if (!run.options.stage.empty())
    run.ranks().together([&] { stage.emplace(run.options.stage, own); });
}

void Checkpoints::open_results() {
  if (run.options.takes_checkpoints())
    prepare();
  if (!saved)
    return run.results.open(provenance());
  run.results.resume(saved->manifest.step, saved->manifest.records, provenance());
  const std::filesystem::path folder = run.results.checkpoint_folder();
  run.ranks().on_root([&] {
    explained(fmt::format("cannot write to '{}'", folder.string()), [&] {
      remove_drafts(folder);
      set_damaged_aside(folder, saved->passed_over);
      remove_old_checkpoints(folder);
    });
  });
}

bool Checkpoints::poll(Index step, bool last) {
  if (!last && !watch.is_due(step))
    return false;
  has_polled = true;
  const bool is_busy =
      draft && task.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  const Watch::Look look = watch.look(run.ranks(), step, is_busy);
  if (draft && !look.is_busy) {
    const Stopwatch stopwatch(timer(true), Stopwatch::same_call);
    advance();
  }
  if (look.publishes && !draft && !last)
    run.results.publish();
  ends = last;
  stop_reason = last ? "" : look.reason;
  return last ? run.options.takes_checkpoints() : look.takes || !stop_reason.empty();
}

Manifest Checkpoints::describe(Index step, double time, const std::vector<const Array *> &arrays) {
  Manifest manifest = describe_state(run.domain, items, provenance());
  manifest.step = step;
  manifest.tuning = spectral::choices_of(run);
  if (std::string methods = run.solvers.fall_backs(); !methods.empty())
    manifest.tuning[fall_backs_key] = std::move(methods);
  for (std::size_t field = 0; field < arrays.size(); ++field)
    if (arrays[field]->rank == 0)
      manifest.fields[field].words = words_of(arrays[field]->origin, arrays[field]->element);
  // A record that was made only because the run ends does not count.
  manifest.records = run.results.prepare_checkpoint();
  for (auto &[output, count] : manifest.records)
    if (const Manifest::Field *closing = manifest.find("fusion.closing.output." + output))
      count -= closing->words[0] != 0;
  manifest.fields.push_back(
      {"fusion.t", Element::real, {}, {}, {}, words_of(&time, Element::real)});
  manifest.fields.push_back(
      {"fusion.step", Element::integer, {}, {}, {}, words_of(&step, Element::integer)});
  return manifest;
}

/// Gives where each array's points are to be written from.
std::vector<View> Checkpoints::snapshot(const std::vector<const Array *> &arrays, bool stages) {
  std::vector<View> views;
  Index offset = 0;
  for (const Array *array : arrays) {
    View &view = views.emplace_back(*array);
    if (const Index bytes = share_bytes(run.domain, *array); stages && bytes > 0) {
      view = View(stage->data() + offset, array->element, array->rank, array->owned);
      copy(array->element, array->rank, array->owned, view, View(*array));
      offset += bytes;
    }
  }
  return views;
}

void Checkpoints::begin(Index step, double time, const std::vector<const Array *> &arrays,
                        bool stages) {
  std::vector<View> views = snapshot(arrays, stages);
  Manifest manifest = describe(step, time, arrays);
  has_begun = true;
  draft.emplace(run.domain, own_node(), run.results.checkpoint_folder(), std::move(manifest), time,
                arrays);
  manner = stages ? std::launch::async : std::launch::deferred;
  is_written = false;
  task = std::async(manner, [this, views = std::move(views)] {
    draft->write(views);
    if (node->ranks.is_root())
      run.results.sync();
  });
}

/// Waits for the draft's present task, and begins its next.
void Checkpoints::advance() {
  try {
    run.ranks().together([&] { task.get(); });
    if (!is_written)
      draft->close(provenance(), site);
  } catch (const Error &) {
    draft.reset();
    throw;
  }
  if (!std::exchange(is_written, true)) {
    task = std::async(manner, [this] {
      if (!run.ranks().is_root())
        return;
      run.results.secure();
      if (tidying.valid())
        tidying.get();
      draft->commit();
      tidying =
          std::async(std::launch::async, remove_old_checkpoints, run.results.checkpoint_folder());
    });
    return;
  }
  newest_step = draft->step();
  draft.reset();
  run.results.establish();
  watch.saved(run.ranks());
}

void Checkpoints::finish() {
  while (draft)
    advance();
}

void Checkpoints::take(Index step, double time, Items<const Array *> arrays) {
  if (draft) {
    const Stopwatch stopwatch(timer(true), Stopwatch::same_call);
    finish();
  }
  // With its folder gone the job ends, but not before it has saved this step another way.
  std::exception_ptr lost_stage;
  try {
    if (stage)
      run.ranks().together([&] { stage->require_folder(); });
  } catch (const Error &) {
    lost_stage = std::current_exception();
  }
  if (newest_step != step) {
    const bool stages = stage && !ends && stop_reason.empty() && !lost_stage;
    const Stopwatch stopwatch(timer(stages));
    watch.begin_checkpoint(run.ranks());
    begin(step, time, arrays, stages);
    if (!stages)
      finish();
    run.solvers.save_aids(run);
  }
  watch.resume(run.ranks());
  if (lost_stage)
    std::rethrow_exception(lost_stage);
  if (!stop_reason.empty())
    throw Interruption{fmt::format("stopped at step {} with a checkpoint, since {}; run again with "
                                   "--restart to go on",
                                   step, stop_reason)};
}

std::string Checkpoints::abandon() {
  const std::filesystem::path folder = run.results.checkpoint_folder();
  try {
    finish();
  } catch (const Error &) { // NOLINT(bugprone-empty-catch)
    // The first failure is the one to report.
  }
  if (!has_polled)
    return "";
  if (tidying.valid())
    tidying.get();
  if (run.ranks().is_root() && has_begun)
    remove_drafts(folder);
  if (!newest_step)
    return "";
  return fmt::format("the last good checkpoint is '{}'",
                     checkpoint_path(folder, *newest_step).string());
}

} // namespace fusion
