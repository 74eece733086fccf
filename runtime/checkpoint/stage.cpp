#include "checkpoint/stage.h"

#include "core/memory.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace fusion {

Stage::Stage(std::filesystem::path given, Index size)
    : folder(std::move(given)), bytes(std::max<Index>(size, 1)) {
  explained(fmt::format("cannot stage checkpoints in '{}'", folder.string()), [&] {
    std::filesystem::create_directories(folder);
    std::string name = folder / "fusionc-XXXXXX";
    const int made = mkstemp(name.data());
    if (made < 0)
      throw_system_failure(errno);
    close(made);
    const File file(name, O_RDWR);
    std::filesystem::remove(name);
    // Without its room set aside, a full disk would end the job in the middle of a copy.
    if (const int fault = posix_fallocate(file.descriptor(), 0, bytes))
      throw_system_failure(fault);
    void *mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    if (mapped == MAP_FAILED)
      throw_system_failure(errno);
    start = static_cast<std::byte *>(mapped);
  });
  first_touch(start, bytes);
}

Stage::~Stage() { munmap(start, bytes); }

void Stage::require_folder() const {
  if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
    throw Error(fmt::format("the staging folder '{}' has vanished", folder.string()));
}

} // namespace fusion
