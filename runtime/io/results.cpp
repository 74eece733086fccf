#include "io/results.h"

#include "core/text.h"
#include "io/capture.h"
#include "io/checkpoint_folder.h"

#include <fmt/format.h>

namespace fusion {
namespace {

namespace fs = std::filesystem;

std::string draft_of(const Output &output) { return output.path + ".new"; }
std::string aside_of(const std::string &path) { return path + ".earlier"; }

/// A path that cannot be examined cannot be written either, and that error says why.
bool is_there(const fs::path &path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// What is aside already, from before a run that was killed, goes further aside.
void push_aside(const std::string &path) {
  if (is_there(aside_of(path)))
    push_aside(aside_of(path));
  fs::rename(path, aside_of(path));
}

/// A file that cannot be moved stays under the name that it has, so nothing is lost.
void bring_back(std::string path) {
  for (std::error_code fault; !fault && is_there(aside_of(path)); path = aside_of(path))
    fs::rename(aside_of(path), path, fault);
}

void remove_aside(std::string path) {
  for (std::error_code ignored; is_there(path = aside_of(path));)
    fs::remove_all(path, ignored);
}

} // namespace

void Results::in_folder(const std::function<void()> &action) {
  domain.communicator().on_root(
      [&] { explained(fmt::format("cannot write results to '{}'", folder.string()), action); });
}

void Results::lock() {
  if (!folder_lock && is_there(folder))
    folder_lock.emplace(folder);
}

void Results::reserve() {
  in_folder([&] {
    lock();
    require_no_checkpoints();
  });
}

void Results::require_no_checkpoints() const {
  if (!overwrites && !options.restart && has_checkpoints(checkpoint_folder()))
    throw Error(fmt::format("'{}' holds the checkpoints of an earlier run; give --restart to go on "
                            "with it, --overwrite to replace it, or another --out",
                            checkpoint_folder().string()));
}

bool Results::holds_unfinished_run() const {
  return options.restart && awaits_first_checkpoint(checkpoint_folder());
}

void Results::require_free(const Output &output) const {
  std::error_code ignored;
  if (fs::is_directory(output.path, ignored))
    throw Error(fmt::format("cannot write '{}': it is a folder", output.path));
  const bool goes_on =
      holds_unfinished_run() || (options.restart && has_checkpoints(checkpoint_folder()));
  if (!overwrites && !goes_on && is_there(output.path))
    throw Error(fmt::format("'{}' holds earlier results{}; give --overwrite to replace them, or "
                            "another --out",
                            output.path,
                            options.restart ? ", but no checkpoint to go on from" : ""));
}

void Results::declare(Text name, Items<OutputItem> items) {
  const fs::path path = folder / fmt::format("{}.h5", name);
  const Output &output =
      outputs.emplace_back(domain, memory, lanes, name, path.string(), items, storages[name]);
  reserve();
  in_folder([&] { require_free(output); });
}

void Results::move_aside(const std::string &path) {
  push_aside(path);
  set_aside.push_back(path);
}

void Results::create_files(const Provenance &provenance) {
  fs::create_directories(folder);
  lock();
  require_no_checkpoints();
  const bool replaces_own = holds_unfinished_run();
  for (const Output &output : outputs) {
    require_free(output);
    output.create(draft_of(output), provenance);
  }
  // First, or a restart could take them for checkpoints of the new files.
  if (has_checkpoints(checkpoint_folder()))
    move_aside(checkpoint_folder());
  if (options.takes_checkpoints())
    await_first_checkpoint(checkpoint_folder());
  else
    expect_no_checkpoint(checkpoint_folder());
  for (const Output &output : outputs) {
    fs::remove(Journal::path_for(output.path));
    if (!replaces_own && fs::exists(output.path))
      move_aside(output.path);
    fs::rename(draft_of(output), output.path);
  }
}

void Results::open(const Provenance &provenance) {
  in_folder([&] {
    if (outputs.empty() && !options.takes_checkpoints() && !has_checkpoints(checkpoint_folder()))
      return;
    try {
      create_files(provenance);
    } catch (...) {
      std::error_code ignored;
      for (const Output &output : outputs)
        if (folder_lock)
          fs::remove(draft_of(output), ignored);
      throw;
    }
  });
  for (Output &output : outputs)
    output.open();
}

void Results::resume(Index step, const std::map<std::string, Index> &records,
                     const Provenance &provenance) {
  establish();
  // Nothing is cut until all files have been found fit.
  std::vector<std::vector<Index>> steps;
  for (Output &output : outputs) {
    in_folder([&] {
      if (fs::exists(output.path))
        return;
      fs::remove(Journal::path_for(output.path));
      output.create(draft_of(output), provenance);
      fs::rename(draft_of(output), output.path);
    });
    steps.push_back(output.examine());
  }
  for (std::size_t number = 0; number < outputs.size(); ++number) {
    Output &output = outputs[number];
    const std::vector<Index> &found = steps[number];
    Index kept = std::ranges::upper_bound(found, step) - found.begin();
    // The checkpoint does not know an output that its job's spec lacked.
    if (const auto made = records.find(output.name); made != records.end()) {
      if (made->second > kept && domain.communicator().is_root())
        fmt::print(stderr, "warning: '{}' lacks {} that the run had made by step {}\n", output.path,
                   counted(made->second - kept, "record"), step);
      kept = std::min(kept, made->second);
    }
    const bool has_step = kept > 0 && found[kept - 1] == step;
    output.resume(kept, has_step ? std::optional(step) : std::nullopt, provenance);
  }
}

void Results::publish() {
  for (Output &output : outputs)
    output.publish();
}

std::map<std::string, Index> Results::prepare_checkpoint() {
  in_folder([&] {
    if (fs::create_directories(checkpoint_folder()) || folder_lock)
      return lock();
    // Another job has begun here since this one, which has no outputs, looked.
    lock();
    require_no_checkpoints();
  });
  publish();
  std::map<std::string, Index> records;
  for (const Output &output : outputs)
    records[output.name] = output.records();
  return records;
}

void Results::sync() const {
  for (const Output &output : outputs)
    explained(fmt::format("cannot write '{}'", output.path), [&] { sync_path(output.path); });
}

void Results::secure() {
  for (Output &output : outputs)
    output.secure();
  explained(fmt::format("cannot write results to '{}'", folder.string()),
            [&] { sync_path(folder); });
}

void Results::close(bool finished) {
  for (Output &output : outputs)
    output.close();
  if (!finished)
    return;
  if (domain.communicator().is_root())
    report_capture(outputs);
  // An earlier job of this run may have set files aside.
  if (options.restart && folder_lock) {
    set_aside.push_back(checkpoint_folder());
    for (const Output &output : outputs)
      set_aside.push_back(output.path);
  }
  for (const std::string &path : set_aside)
    remove_aside(path);
}

std::string Results::abandon() {
  for (Output &output : outputs)
    try {
      output.close();
    } catch (const Error &) { // NOLINT(bugprone-empty-catch)
      // The file stays as it was last published, and the first failure is the one to report.
    }
  if (set_aside.empty())
    return "";
  if (is_established)
    return fmt::format("the earlier results in '{}' are kept, and end in .earlier",
                       folder.string());
  expect_no_checkpoint(checkpoint_folder());
  std::error_code ignored;
  for (const std::string &path : set_aside) {
    fs::rename(path, path + ".failed", ignored);
    bring_back(path);
  }
  return fmt::format("the earlier results in '{}' are kept; this run's end in .failed",
                     folder.string());
}

} // namespace fusion
