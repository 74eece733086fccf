// The folder of `--out`.
#pragma once

#include "core/command_line.h"
#include "io/lock.h"
#include "io/output.h"

#include <deque>

namespace fusion {

/// Calls are collective, but for those that say otherwise.
class Results {
public:
  Results(Domain &domain, Memory &memory, Lanes &lanes, const Options &options)
      : domain(domain), memory(memory), lanes(lanes), options(options), folder(options.out) {}

  std::filesystem::path checkpoint_folder() const { return folder / "checkpoints"; }

  /// Keeps other jobs out of the folder, if it exists yet, and refuses it if this run would replace
  /// checkpoints that it was not told to.
  void reserve();
  void set_storage(Text name, Storage storage) { storages[name] = storage; }
  /// Refuses an output that would replace earlier results, before the run has cost anything.
  void declare(Text name, Items<OutputItem> items);

  /// Begins a run. Earlier results are set aside once all its files have been made, until it ends.
  void open(const Provenance &provenance);
  /// Goes on with the run that took a checkpoint at `step`, by when its outputs had so many
  /// `records`.
  void resume(Index step, const std::map<std::string, Index> &records,
              const Provenance &provenance);
  /// Has `open` replace earlier results, as `--overwrite` does.
  void overwrite() { overwrites = true; }

  Output &operator[](int number) { return outputs[number]; }
  void publish();
  /// For a checkpoint: makes its folder if need be, and publishes. Gives the outputs'
  /// numbers of records.
  std::map<std::string, Index> prepare_checkpoint();
  /// For any thread of one rank of each node. Syncs what the node has written of the outputs.
  void sync() const;
  /// For any thread of rank 0, once all nodes have synced and before the next `publish`.
  void secure();
  /// Says that the folder holds a checkpoint of this run, whose files must stay beside it.
  void establish() { is_established = true; }

  /// Ends a job that did not fail. If its run is `finished`, its files replace the earlier ones for
  /// good.
  void close(bool finished = true);
  /// Ends a run that failed. Unless it is established, earlier files come back, and its own stay
  /// beside them, since the records that led up to a failure are often what explains it. Gives a
  /// note on what became of earlier files.
  std::string abandon();

private:
  void in_folder(const std::function<void()> &action);
  void lock();
  void require_no_checkpoints() const;
  void require_free(const Output &output) const;
  bool holds_unfinished_run() const;
  void create_files(const Provenance &provenance);
  void move_aside(const std::string &path);

  Domain &domain;
  Memory &memory;
  Lanes &lanes;
  const Options &options;
  std::filesystem::path folder;
  std::map<std::string, Storage> storages;
  std::deque<Output> outputs;
  bool overwrites = options.overwrite;
  bool is_established = false;
  // Known to rank 0.
  std::optional<FolderLock> folder_lock;
  std::vector<std::string> set_aside; ///< The paths that held earlier results.
};

} // namespace fusion
