#include "io/lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace fusion {
namespace {

/// The ranks of a launcher that was killed live on for about a second.
constexpr std::chrono::milliseconds patience(2000), pause(50);

std::string this_process() {
  char host[256] = "";
  gethostname(host, sizeof host - 1);
  return fmt::format("process {} on {}", getpid(), host);
}

} // namespace

FolderLock::FolderLock(const std::filesystem::path &folder) : path(folder / ".lock") {
  try {
    for (std::chrono::milliseconds waited(0); !take(); waited += pause) {
      if (waited >= patience)
        throw Error(fmt::format("another job ({}) is writing to '{}'; wait for it to end, or give "
                                "another --out",
                                file->read_all(), folder.string()));
      std::this_thread::sleep_for(pause);
    }
    const std::string owner = this_process();
    file->resize(0);
    file->write(0, std::as_bytes(std::span(owner)));
  } catch (const FileFailure &) { // NOLINT(bugprone-empty-catch)
    // Nothing else can be written there either, and that error says more.
  }
}

bool FolderLock::take() {
  file.emplace(path, O_RDWR | O_CREAT);
  if (flock(file->descriptor(), LOCK_EX | LOCK_NB) < 0) {
    if (errno == EWOULDBLOCK)
      return false;
    fmt::print(stderr, "warning: '{}' cannot be locked, so a second job there would go unnoticed\n",
               path.parent_path().string());
  }
  // The last owner may have removed the file since it was opened.
  struct stat own = {}, named = {};
  return fstat(file->descriptor(), &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_ino == named.st_ino;
}

FolderLock::~FolderLock() {
  if (file)
    unlink(path.c_str());
}

} // namespace fusion
