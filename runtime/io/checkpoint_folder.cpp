#include "io/checkpoint_folder.h"

#include "io/file.h"

#include <algorithm>
#include <charconv>
#include <fcntl.h>
#include <fmt/format.h>

namespace fusion {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "step-", aid_prefix = "response-";
constexpr std::size_t kept_checkpoints = 2;

fs::path refuse_path(const fs::path &folder) { return folder / ".old"; }
fs::path mark_path(const fs::path &folder) { return folder / ".none-yet"; }

/// What follows the prefix, in the names that have it.
std::vector<std::string> endings_in(const fs::path &folder) {
  std::vector<std::string> endings;
  if (std::error_code ignored; !fs::is_directory(folder, ignored))
    return endings;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder))
    if (const std::string name = entry.path().filename(); name.starts_with(prefix))
      endings.push_back(name.substr(prefix.size()));
  return endings;
}

/// A convenience for `read` and for people, which a restart does not use.
void point_to_newest(const fs::path &folder) {
  const std::vector<Index> steps = checkpoint_steps(folder);
  const fs::path draft = folder / ".latest", link = folder / "latest";
  std::error_code ignored;
  fs::remove(draft, ignored);
  fs::create_directory_symlink(checkpoint_path("", steps.front()), draft, ignored);
  // A copy of the run may have a folder in its place.
  if (!fs::is_symlink(link, ignored))
    fs::remove_all(link, ignored);
  fs::rename(draft, link, ignored);
}

} // namespace

fs::path checkpoint_path(const fs::path &folder, Index step) {
  return folder / fmt::format("{}{:09}", prefix, step);
}

fs::path draft_path(const fs::path &folder) { return folder / ".draft"; }

fs::path aid_path(const fs::path &folder, std::uint64_t fingerprint) {
  return folder / fmt::format("{}{:016x}", aid_prefix, fingerprint);
}

std::vector<Index> checkpoint_steps(const fs::path &folder) {
  std::vector<Index> steps;
  for (const std::string &ending : endings_in(folder)) {
    Index step = 0;
    std::from_chars(ending.data(), ending.data() + ending.size(), step);
    if (checkpoint_path("", step) == fmt::format("{}{}", prefix, ending))
      steps.push_back(step);
  }
  std::ranges::sort(steps, std::greater());
  return steps;
}

bool has_checkpoints(const fs::path &folder) { return !endings_in(folder).empty(); }

void await_first_checkpoint(const fs::path &folder) {
  remove_drafts(folder);
  fs::create_directory(folder);
  File(mark_path(folder), O_WRONLY | O_CREAT).close();
}

bool awaits_first_checkpoint(const fs::path &folder) {
  std::error_code ignored;
  return fs::exists(mark_path(folder), ignored) && !has_checkpoints(folder);
}

void expect_no_checkpoint(const fs::path &folder) {
  remove_drafts(folder);
  std::error_code ignored;
  fs::remove(mark_path(folder), ignored);
  if (fs::is_directory(folder, ignored))
    fs::remove(folder, ignored);
}

void commit_draft(const fs::path &folder, Index step) {
  sync_path(draft_path(folder));
  fs::rename(draft_path(folder), checkpoint_path(folder, step));
  point_to_newest(folder);
  sync_path(folder);
  fs::remove(mark_path(folder));
}

void remove_old_checkpoints(const fs::path &folder) {
  try {
    const std::vector<Index> steps = checkpoint_steps(folder);
    for (std::size_t old = kept_checkpoints; old < steps.size(); ++old) {
      fs::rename(checkpoint_path(folder, steps[old]), refuse_path(folder));
      fs::remove_all(refuse_path(folder));
    }
  } catch (const fs::filesystem_error &error) {
    fmt::print(stderr, "warning: cannot remove an old checkpoint from '{}': {}\n", folder.string(),
               error.code().message());
  }
}

void remove_other_aids(const fs::path &folder, const std::vector<fs::path> &kept) {
  std::error_code ignored;
  for (const fs::path &path : fs::directory_iterator(folder, ignored))
    if (path.filename().string().starts_with(aid_prefix) && std::ranges::count(kept, path) == 0)
      fs::remove(path, ignored);
}

void remove_drafts(const fs::path &folder) {
  std::error_code ignored;
  fs::remove_all(draft_path(folder), ignored);
  fs::remove_all(refuse_path(folder), ignored);
}

void set_damaged_aside(const fs::path &folder, const std::vector<Index> &steps) {
  for (const Index step : steps) {
    const fs::path path = checkpoint_path(folder, step), aside = path.string() + ".damaged";
    fs::remove_all(aside);
    fs::rename(path, aside);
  }
  point_to_newest(folder);
}

} // namespace fusion
