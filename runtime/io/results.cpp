#include "io/results.h"

#include <filesystem>
#include <fmt/format.h>

namespace fusion {
namespace {

namespace fs = std::filesystem;

std::string draft_of(const Output &output) { return output.path + ".new"; }
std::string aside_of(const std::string &path) { return path + ".earlier"; }

} // namespace

void Results::declare(Text name, Items<OutputItem> items, Site site) {
  const fs::path path = fs::path(folder) / fmt::format("{}.h5", name);
  const Output &output = outputs.emplace_back(domain, memory, lanes, path.string(), items, site);
  domain.communicator().on_root([&] { require_free(output); });
}

void Results::require_free(const Output &output) const {
  // A path that cannot be examined cannot be written either, and that error says why.
  std::error_code ignored;
  if (fs::is_directory(output.path, ignored))
    throw Error(fmt::format("cannot write '{}': it is a folder", output.path));
  if (!overwrite && fs::exists(output.path, ignored))
    throw Error(fmt::format("'{}' holds earlier results; give --overwrite to replace them, or "
                            "another --out",
                            output.path));
}

void Results::create_files(const Provenance &provenance) {
  try {
    fs::create_directories(folder);
    for (const Output &output : outputs) {
      require_free(output);
      output.create(draft_of(output), provenance);
    }
    for (const Output &output : outputs) {
      if (fs::exists(output.path)) {
        fs::rename(output.path, aside_of(output.path));
        set_aside.push_back(output.path);
      }
      fs::rename(draft_of(output), output.path);
    }
  } catch (const fs::filesystem_error &error) {
    throw Error(fmt::format("cannot write results to '{}': {}", folder, error.code().message()));
  }
}

void Results::open(const Provenance &provenance) {
  if (outputs.empty())
    return;
  domain.communicator().on_root([&] {
    try {
      create_files(provenance);
    } catch (const Error &) {
      std::error_code ignored;
      for (const Output &output : outputs)
        fs::remove(draft_of(output), ignored);
      throw;
    }
  });
  for (Output &output : outputs)
    output.open();
}

void Results::close() {
  for (Output &output : outputs)
    output.close();
  std::error_code ignored;
  for (const std::string &path : set_aside)
    fs::remove(aside_of(path), ignored);
}

std::string Results::abandon() {
  for (Output &output : outputs)
    output.close();
  // A file that cannot be moved stays under the name that it has, so nothing is lost.
  std::error_code ignored;
  for (const std::string &path : set_aside) {
    fs::rename(path, path + ".failed", ignored);
    fs::rename(aside_of(path), path, ignored);
  }
  if (set_aside.empty())
    return "";
  return fmt::format("the earlier results in '{}' are kept; this run's end in .failed", folder);
}

} // namespace fusion
