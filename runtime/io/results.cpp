#include "io/results.h"

#include "checkpoint/folder.h"
#include "core/text.h"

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
  if (!options.overwrite && !options.restart && has_checkpoints(checkpoint_folder()))
    throw Error(fmt::format("'{}' holds the checkpoints of an earlier run; give --restart to go on "
                            "with it, --overwrite to replace it, or another --out",
                            checkpoint_folder().string()));
}

/// A run that takes checkpoints makes their folder before its outputs.
bool Results::holds_unfinished_run() const {
  return options.restart && is_there(checkpoint_folder());
}

void Results::require_free(const Output &output) const {
  std::error_code ignored;
  if (fs::is_directory(output.path, ignored))
    throw Error(fmt::format("cannot write '{}': it is a folder", output.path));
  if (!options.overwrite && !holds_unfinished_run() && is_there(output.path))
    throw Error(fmt::format("'{}' holds earlier results{}; give --overwrite to replace them, or "
                            "another --out",
                            output.path,
                            options.restart ? ", and their run took no checkpoint" : ""));
}

void Results::declare(Text name, Items<OutputItem> items) {
  const fs::path path = folder / fmt::format("{}.h5", name);
  const Output &output =
      outputs.emplace_back(domain, memory, lanes, name, path.string(), items, storages[name]);
  reserve();
  domain.communicator().on_root([&] { require_free(output); });
}

void Results::move_aside(const std::string &path) {
  fs::rename(path, aside_of(path));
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
  if (!replaces_own && has_checkpoints(checkpoint_folder())) {
    fs::remove_all(aside_of(checkpoint_folder()));
    move_aside(checkpoint_folder());
  }
  remove_drafts(checkpoint_folder());
  if (options.takes_checkpoints())
    fs::create_directory(checkpoint_folder());
  else if (std::error_code ignored; fs::is_directory(checkpoint_folder(), ignored))
    fs::remove(checkpoint_folder(), ignored);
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

void Results::resume(const OutputMarks &marks, const Provenance &provenance) {
  establish();
  Communicator &ranks = domain.communicator();
  for (Output &output : outputs) {
    in_folder([&] {
      if (fs::exists(output.path))
        return;
      fs::remove(Journal::path_for(output.path));
      output.create(draft_of(output), provenance);
      fs::rename(draft_of(output), output.path);
    });
    const auto known = marks.records.find(output.name);
    const Index missing =
        output.resume({marks.step, known == marks.records.end() ? 0 : known->second}, provenance);
    if (missing > 0 && ranks.is_root())
      fmt::print(stderr, "warning: '{}' lacks {} that the run had made by step {}\n", output.path,
                 counted(missing, "record"), marks.step);
  }
}

void Results::settle() {
  for (Output &output : outputs)
    output.settle();
}

void Results::publish() {
  for (Output &output : outputs)
    output.publish();
}

OutputMarks Results::prepare_checkpoint(Index step, bool ends) {
  in_folder([&] {
    if (fs::create_directories(checkpoint_folder()) || folder_lock)
      return lock();
    // Another job has begun here since this one, which has no outputs, looked.
    lock();
    require_no_checkpoints();
  });
  publish();
  OutputMarks marks = {step, {}};
  for (const Output &output : outputs)
    marks.records[output.name] = output.mark(step, ends).records;
  return marks;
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

void Results::close() {
  for (Output &output : outputs)
    output.close();
  // An earlier job of this run may have set files aside.
  if (options.restart && folder_lock) {
    set_aside.push_back(checkpoint_folder());
    for (const Output &output : outputs)
      set_aside.push_back(output.path);
  }
  std::error_code ignored;
  for (const std::string &path : set_aside)
    fs::remove_all(aside_of(path), ignored);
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
  // A file that cannot be moved stays under the name that it has, so nothing is lost.
  std::error_code ignored;
  fs::remove(checkpoint_folder(), ignored);
  for (const std::string &path : set_aside) {
    fs::rename(path, path + ".failed", ignored);
    fs::rename(aside_of(path), path, ignored);
  }
  return fmt::format("the earlier results in '{}' are kept; this run's end in .failed",
                     folder.string());
}

} // namespace fusion
