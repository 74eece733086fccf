// Keeps a second job out of a folder.
#pragma once

#include "io/file.h"

#include <optional>

namespace fusion {

/// The system releases it however the process ends, so a job that was killed blocks nothing.
class FolderLock {
public:
  /// Throws an error if another job has the folder. Where no lock can be made, there is none.
  explicit FolderLock(const std::filesystem::path &folder);
  FolderLock(const FolderLock &) = delete;
  FolderLock &operator=(const FolderLock &) = delete;
  ~FolderLock();

private:
  /// Gives false if it should be tried again.
  bool take();

  std::filesystem::path path;
  std::optional<File> file;
};

} // namespace fusion
