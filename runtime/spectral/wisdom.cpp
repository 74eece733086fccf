#include "spectral/wisdom.h"

#include <cstdlib>
#include <fftw3.h>
#include <fstream>
#include <unistd.h>

namespace fusion::spectral {
namespace {

std::filesystem::path setting(const char *name) {
  const char *value = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

} // namespace

std::string current_wisdom() {
  std::string text;
  fftw_export_wisdom([](char next, void *to) { static_cast<std::string *>(to)->push_back(next); },
                     &text);
  return text;
}

WisdomFile::WisdomFile(const std::string &name) : path(setting("XDG_CACHE_HOME")) {
  if (path.empty() && !setting("HOME").empty())
    path = setting("HOME") / ".cache";
  if (!path.empty())
    path = path / "fusionc" / "wisdom" / name;
}

std::string WisdomFile::load() const {
  return fftw_import_wisdom_from_filename(path.c_str()) != 0 ? current_wisdom() : "";
}

void WisdomFile::save(const std::string &wisdom) const {
  if (path.empty())
    return;
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const std::filesystem::path draft = path.string() + "." + std::to_string(getpid());
  std::ofstream file(draft);
  file << wisdom;
  file.close();
  if (file)
    std::filesystem::rename(draft, path, ignored);
  std::filesystem::remove(draft, ignored);
}

} // namespace fusion::spectral
