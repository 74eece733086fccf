#include "io/file.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fusion {
namespace {

template <class Result>
Result check(Result result) {
  if (result < 0)
    throw_system_failure(errno);
  return result;
}

} // namespace

void throw_system_failure(int code) { throw FileFailure(std::generic_category().message(code)); }

File::File(const std::filesystem::path &path, int flags)
    : number(check(open(path.c_str(), flags | O_CLOEXEC, 0666))) {}

File::~File() {
  if (number >= 0)
    ::close(number);
}

Index File::size() const {
  struct stat facts = {};
  check(fstat(number, &facts));
  return facts.st_size;
}

void File::read(Index offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const Index done = check(pread(number, bytes.data(), bytes.size(), offset));
    if (done == 0)
      break;
    offset += done;
    bytes = bytes.subspan(done);
  }
  std::ranges::fill(bytes, std::byte{});
}

std::string File::read_all() const {
  std::string text(size(), '\0');
  read(0, std::as_writable_bytes(std::span(text)));
  return text;
}

void File::write(Index offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const Index done = check(pwrite(number, bytes.data(), bytes.size(), offset));
    offset += done;
    bytes = bytes.subspan(done);
  }
}

void File::resize(Index bytes) const { check(ftruncate(number, bytes)); }

void File::sync() const {
  // Some file systems have nothing to do for a folder, and say so.
  if (fsync(number) < 0 && errno != EINVAL)
    throw_system_failure(errno);
}

void File::close() { check(::close(std::exchange(number, -1))); }

void sync_path(const std::filesystem::path &path) { File(path, O_RDONLY).sync(); }

} // namespace fusion
