#include "io/journal.h"

#include "io/checksum.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>

namespace fusion {
namespace {

struct Heading {
  Index offset, bytes;
  std::uint64_t checksum;
};

std::uint64_t checksum_of(const Patch &patch) {
  return Checksum::of(patch.bytes) ^ Checksum::of(std::as_bytes(std::span(&patch.offset, 1)));
}

/// A torn entry was never waited for, so nothing that it or a later one lists has been overwritten.
std::vector<Patch> whole_entries(const std::string &text) {
  std::vector<Patch> patches;
  for (auto rest = std::as_bytes(std::span(text)); rest.size() >= sizeof(Heading);) {
    Heading heading = {};
    std::memcpy(&heading, rest.data(), sizeof heading);
    rest = rest.subspan(sizeof heading);
    if (heading.bytes < 0 || heading.bytes > std::ssize(rest))
      break;
    Patch patch = {heading.offset, {rest.begin(), rest.begin() + heading.bytes}};
    if (checksum_of(patch) != heading.checksum)
      break;
    patches.push_back(std::move(patch));
    rest = rest.subspan(heading.bytes);
  }
  return patches;
}

} // namespace

Journal::Journal(const std::string &file, Index end)
    : log(path_for(file), O_WRONLY | O_CREAT | O_TRUNC), end(end) {
  append({end, {}});
  log.sync();
}

void Journal::append(const Patch &patch) {
  const Heading heading = {patch.offset, std::ssize(patch.bytes), checksum_of(patch)};
  log.write(written, std::as_bytes(std::span(&heading, 1)));
  log.write(written + Index{sizeof heading}, patch.bytes);
  written += Index{sizeof heading} + heading.bytes;
}

void Journal::save(const File &file, std::span<const Patch> coming) {
  const Index before = written;
  for (const Patch &patch : coming)
    if (patch.offset < end && saved.emplace(patch.offset, patch.bytes.size()).second) {
      Patch old = patch;
      file.read(old.offset, old.bytes);
      append(old);
    }
  if (written > before)
    log.sync();
}

std::optional<Index> Journal::undo(const std::string &path, const File &file) {
  if (!std::filesystem::exists(path_for(path)))
    return std::nullopt;
  const std::vector<Patch> patches = whole_entries(File(path_for(path), O_RDONLY).read_all());
  if (patches.empty() || patches.front().offset > file.size())
    return std::nullopt;
  // Where two overlap, the earlier has the older bytes.
  std::for_each(patches.rbegin(), patches.rend(),
                [&](const auto &patch) { file.write(patch.offset, patch.bytes); });
  return patches.front().offset;
}

} // namespace fusion
