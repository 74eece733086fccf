#include "io/ordered_file.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>

namespace fusion {
namespace {

/// A reader refuses any address past the end that the superblock gave when it opened the file. So
/// an open file states an end far ahead of its contents; version 0 of the superblock has no
/// checksum to forbid that. Such an end leaves this remainder, which tells that the file was never
/// finished.
constexpr Index end_offset = 40, page = 4096, open_remainder = 4093, least_lead = 32 << 20;

bool has_plain_superblock(const File &file) {
  constexpr char start[] = "\211HDF\r\n\032\n";
  std::byte found[sizeof start];
  file.read(0, found);
  return std::memcmp(found, start, sizeof start) == 0;
}

Index read_end(const File &file) {
  Index end = 0;
  file.read(end_offset, std::as_writable_bytes(std::span(&end, 1)));
  return end;
}

void write_end(const File &file, Index end) {
  file.write(end_offset, std::as_bytes(std::span(&end, 1)));
}

/// Copies the bytes that two stretches of a file have in common.
void overlay(Index offset, std::span<std::byte> target, Index from,
             std::span<const std::byte> source) {
  const Interval both =
      intersect({offset, offset + std::ssize(target)}, {from, from + std::ssize(source)});
  if (!both.empty())
    std::memcpy(&target[both.begin - offset], &source[both.begin - from], both.size());
}

bool is_object_header(const Patch &patch) {
  const std::string_view text(reinterpret_cast<const char *>(patch.bytes.data()),
                              patch.bytes.size());
  return text.starts_with("OHDR") || text.starts_with("OCHK");
}

} // namespace

OrderedFile::OrderedFile(std::string given, Use use)
    : path(std::move(given)), use(use),
      file(path, O_RDWR | (use == Use::create ? O_CREAT | O_TRUNC : 0)), opening_size(file.size()),
      published_end(opening_size) {}

void OrderedFile::recover(const std::string &path) {
  const File file(path, O_RDWR);
  // A file that another tool has rewritten no longer matches the journal.
  if (has_plain_superblock(file) && read_end(file) % page == open_remainder)
    if (const std::optional<Index> end = Journal::undo(path, file)) {
      file.sync();
      write_end(file, *end);
      file.sync();
      file.resize(*end);
    }
  std::filesystem::remove(Journal::path_for(path));
}

template <class Action>
void OrderedFile::attempt(const Action &action) {
  try {
    if (!failure)
      action();
  } catch (const FileFailure &cause) {
    failure = cause;
  }
}

void OrderedFile::check() const {
  if (failure)
    throw FileFailure(*failure);
}

void OrderedFile::read(Index offset, std::span<std::byte> bytes) {
  try {
    file.read(offset, bytes);
  } catch (const FileFailure &cause) {
    failure = cause;
  }
  for (const Patch &patch : held)
    overlay(offset, bytes, patch.offset, patch.bytes);
}

void OrderedFile::write(Index offset, std::span<const std::byte> bytes, bool is_data) {
  if (is_data && located) {
    *located = offset;
    return;
  }
  // Patches that overlap agree, so that they can be applied in any order.
  bool is_held = false;
  for (Patch &patch : held) {
    overlay(patch.offset, patch.bytes, offset, bytes);
    is_held |= patch.offset == offset && patch.bytes.size() == bytes.size();
  }
  const bool appends = is_data && use == Use::append;
  const bool is_unseen = appends || offset >= published_end;
  if (is_unseen)
    attempt([&] { file.write(offset, bytes); });
  if (!is_held && !appends && (!is_unseen || failure))
    held.push_back({offset, {bytes.begin(), bytes.end()}});
}

Index OrderedFile::locate(const std::function<void()> &writing) {
  Index offset = -1;
  located = &offset;
  writing();
  located = nullptr;
  if (offset < 0)
    throw std::logic_error("HDF5 has kept back a write that should have gone to the file");
  return offset;
}

void OrderedFile::keep_end_ahead() {
  const Index lead = std::max(least_lead, 4 * (end - published_end));
  if (stated_end >= end + lead / 2)
    return;
  const auto state = [&](Index least) {
    const Index wanted = std::max(least / page * page + page + open_remainder, stated_end);
    file.resize(wanted);
    write_end(file, stated_end = wanted);
  };
  try {
    state(end + lead);
  } catch (const FileFailure &) {
    // The lead takes no room on most disks, but it may pass a limit on the size of a file.
    state(end);
  }
}

void OrderedFile::apply_held() {
  if (journal)
    journal->save(file, held);
  // The first dataset, which is the time, goes last: a reader finds all others at least as long.
  std::ranges::sort(held, {}, [](const Patch &patch) {
    return std::pair(is_object_header(patch), -patch.offset);
  });
  is_half_updated = true;
  for (Patch &patch : held) {
    if (stated_end > 0)
      overlay(patch.offset, patch.bytes, end_offset, std::as_bytes(std::span(&stated_end, 1)));
    file.write(patch.offset, patch.bytes);
  }
  is_half_updated = false;
  held.clear();
  published_end = end;
}

void OrderedFile::publish() {
  attempt([&] {
    if (has_plain_superblock(file))
      keep_end_ahead();
    else if (file.size() < end)
      file.resize(end);
    apply_held();
  });
  check();
}

void OrderedFile::secure() {
  file.sync();
  journal.emplace(path, published_end);
}

void OrderedFile::finish() {
  attempt([&] {
    if (file.size() < end)
      file.resize(end);
    if (stated_end > 0 && stated_end < end)
      keep_end_ahead();
    apply_held();
  });
  // Only the journal can mend that.
  if (is_half_updated)
    check();
  // The journal can go once all is on disk, and the end must come down before the file shrinks.
  const auto sync_if_secured = [&] {
    if (journal)
      file.sync();
  };
  sync_if_secured();
  if (stated_end > 0)
    write_end(file, published_end);
  sync_if_secured();
  if (journal)
    std::filesystem::remove(Journal::path_for(path));
  file.resize(published_end);
  file.close();
  check();
}

} // namespace fusion
