// Takes a run's checkpoints, and restarts it from one.
#pragma once

#include "checkpoint/draft.h"
#include "checkpoint/stage.h"
#include "checkpoint/watch.h"
#include "io/saved_state.h"

#include <future>

namespace fusion {

struct Timer;

/// Thrown on every rank once a run that must stop early has its checkpoint.
struct Interruption {
  std::string message;
};

/// Calls are collective. Those of the same names in `Context` say what they do.
class Checkpoints {
public:
  explicit Checkpoints(Context::State &run);

  void declare(Items<OutputItem> items, bool steps, Site site);
  bool restarts() const { return saved.has_value(); }
  void restore(Array &array, Text name);
  /// Begins the outputs, or goes on with them.
  void open_results();
  bool poll(Index step, bool last);
  void take(Index step, double time, Items<const Array *> arrays);
  /// Ends a run that failed: a checkpoint that is on its way still arrives. Gives a note of the
  /// last.
  std::string abandon();

private:
  Provenance provenance() const;
  Timer &timer(bool stages) const;
  /// Logs what has changed since the saved state, and throws if it does not fit.
  bool can_go_on(bool steps);
  void prepare();
  Node &own_node();
  Manifest describe(Index step, double time, const std::vector<const Array *> &arrays);
  std::vector<View> snapshot(const std::vector<const Array *> &arrays, bool stages);
  void begin(Index step, double time, const std::vector<const Array *> &arrays, bool stages);
  void advance();
  void finish();

  Context::State &run;
  std::vector<OutputItem> items;
  Site site = {};
  Watch watch;

  std::optional<SavedState> saved;
  std::string history;      ///< What restarts have changed, this one included.
  bool has_changed = false; ///< Since the checkpoint.
  std::optional<Index> newest_step;

  bool has_polled = false, has_begun = false, ends = false;
  std::string stop_reason;
  std::optional<Node> node;
  std::optional<Stage> stage;
  std::optional<Draft> draft;
  bool is_written = false; ///< The draft's task is to commit it.
  std::launch manner = std::launch::deferred;
  // Last, so that they end before what they use.
  std::future<void> task, tidying;
};

} // namespace fusion
