// Files and folders, through the system's own calls.
#pragma once

#include "core/error.h"

#include <filesystem>
#include <span>
#include <utility>

namespace fusion {

/// Why a file could not be read or written. Whoever knows what it was for makes an `Error` of it.
class FileFailure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Runs an action on files. What goes wrong with them becomes an `Error` that starts with `what`.
template <class Action>
auto explained(const std::string &what, const Action &action) {
  try {
    return action();
  } catch (const FileFailure &failure) {
    throw Error(what + ": " + failure.what());
  } catch (const std::filesystem::filesystem_error &failure) {
    throw Error(what + ": " + failure.code().message());
  }
}

/// Owns a descriptor. Its calls throw `FileFailure`.
class File {
public:
  /// With the flags of `open`.
  File(const std::filesystem::path &path, int flags);
  File(File &&other) noexcept : number(std::exchange(other.number, -1)) {}
  File &operator=(File &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~File();

  int descriptor() const { return number; }
  Index size() const;
  /// What lies past the end reads as zeros.
  void read(Index offset, std::span<std::byte> bytes) const;
  std::string read_all() const;
  void write(Index offset, std::span<const std::byte> bytes) const;
  void resize(Index bytes) const;
  void sync() const;
  /// Unlike the destructor it reports a failure, which some file systems put off until then.
  void close();

private:
  int number;
};

/// Makes durable what this node has written to a file, or a folder's list of names.
void sync_path(const std::filesystem::path &path);

/// Throws the system's words for an error number.
[[noreturn]] void throw_system_failure(int code);

} // namespace fusion
