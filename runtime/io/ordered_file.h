// The bytes of an HDF5 file, written in an order that keeps the file whole at every moment.
//
// HDF5 updates its structures in place and in any order, so a file is unreadable, or worse, while
// it flushes. Here whatever it writes past the published end goes straight to the file, where
// nothing refers to it yet, and the rest is held until `publish`. That lets the file grow first,
// then updates the indices of chunks, and last the lengths of the datasets. The file's datasets
// must index their chunks by extensible arrays, which never move an entry.
#pragma once

#include "io/journal.h"

#include <functional>

namespace fusion {

/// Only `publish`, `secure`, `finish` and `check` report failures: HDF5 cannot close a file after
/// one.
class OrderedFile {
public:
  enum class Use : std::uint8_t {
    create,
    append, ///< Data only goes where no reader looks yet, so it need not be held.
    revise,
  };

  OrderedFile(std::string path, Use use);

  /// Returns a file that was never finished to its state at the last `secure`.
  static void recover(const std::string &path);

  // For HDF5's driver.
  void read(Index offset, std::span<std::byte> bytes);
  void write(Index offset, std::span<const std::byte> bytes, bool is_data);
  Index size_at_opening() const { return opening_size; }
  Index end = 0; ///< Of the space that HDF5 has given out.

  /// Where the data of a small write would go. It goes nowhere.
  Index locate(const std::function<void()> &writing);

  /// Throws what has gone wrong, if anything has. After that the file gets no more updates.
  void check() const;
  /// The same, for a failure elsewhere that leaves what HDF5 has been told unfit to show.
  void give_up() { failure.emplace("a record is incomplete"); }
  /// Shows readers all that HDF5 has flushed.
  void publish();
  /// Makes what has been published survive a crash of the node. It may run on another thread, while
  /// HDF5 goes on, but not beside `publish` or `finish`.
  void secure();
  /// The end, once HDF5 has closed the file. After a failure it stays as it was last published.
  void finish();

private:
  template <class Action>
  void attempt(const Action &action);
  void apply_held();
  void keep_end_ahead();

  std::string path;
  Use use;
  File file;
  Index opening_size, published_end;
  Index stated_end = 0; ///< What readers are told while it is ahead of `end`.
  std::vector<Patch> held;
  std::optional<Journal> journal;
  std::optional<FileFailure> failure;
  bool is_half_updated = false;
  Index *located = nullptr;
};

} // namespace fusion
