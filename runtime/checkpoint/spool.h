// Writes long runs of bytes at the disk's own pace.
#pragma once

#include "io/file.h"

#include <future>
#include <optional>
#include <vector>

namespace fusion {

/// Bytes go past the system's cache where that is allowed. The cache would grow by a copy of the
/// state, and filling new pages costs more than the disk does. Other threads wait for the disk,
/// while the caller makes the next bytes.
class Spool {
public:
  /// The file must exist. The more bytes there are in all, the more may wait for the disk at once.
  Spool(const std::filesystem::path &path, Index total);

  /// Begins a run of so many bytes, which the caller then gives in turn.
  void begin(Index offset, Index bytes);
  /// Room for the next bytes, at most `hdf5::piece_bytes`, which is to be filled before the next
  /// call.
  std::span<std::byte> next(Index bytes);
  /// Ends the last run, and syncs the file.
  void close();

private:
  struct Burst {
    std::unique_ptr<std::byte, decltype(&std::free)> data{nullptr, std::free};
    std::future<void> writing;
  };

  void send(bool is_last);

  File cached;
  std::optional<File> direct;
  std::vector<Burst> bursts;
  std::size_t current = 0;
  Index offset = 0, filled = 0; ///< Of the current burst.
};

} // namespace fusion
