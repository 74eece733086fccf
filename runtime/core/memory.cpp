#include "core/memory.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fmt/format.h>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace fusion {
namespace {

constexpr Index huge_page = 2 << 20;

// ASan sees no bounds in mapped memory but those that it is told of.
#ifdef __SANITIZE_ADDRESS__
constexpr Index fence_bytes = 64 << 10;
void fence_off(std::byte *start, Index bytes) {
  ASAN_POISON_MEMORY_REGION(start - fence_bytes, fence_bytes);
  ASAN_POISON_MEMORY_REGION(start + bytes, fence_bytes);
}
#else
constexpr Index fence_bytes = 0;
void fence_off(std::byte *, Index) {}
#endif

} // namespace

Memory::~Memory() {
  for (const Mapping &mapping : mappings)
    if (mapping.owned)
      munmap(mapping.start, mapping.bytes);
}

std::byte *Memory::reserve(Index bytes) {
  if (bytes == 0)
    return nullptr;
  const bool huge = bytes >= huge_page && !promising;
  std::size_t room = bytes + (huge ? huge_page : 0) + 2 * fence_bytes;
  void *start = mmap(nullptr, room, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | (promising ? MAP_NORESERVE : 0), -1, 0);
  if (start == MAP_FAILED)
    throw Error(fmt::format("cannot get {} of memory on one rank ({}); use smaller sizes, or more "
                            "ranks on more nodes",
                            show_bytes(static_cast<double>(bytes)), std::strerror(errno)));
  mappings.push_back({start, room, true});
  reserved += bytes;
  start = static_cast<std::byte *>(start) + fence_bytes;
  if (huge) {
    std::align(huge_page, bytes, start, room);
    // Only advice: without huge pages the program is slower, and still right.
    madvise(start, bytes, MADV_HUGEPAGE);
  }
  fence_off(static_cast<std::byte *>(start), bytes);
  return static_cast<std::byte *>(start);
}

std::byte *Memory::reserve_alone(Index bytes) {
  try {
    return reserve(bytes);
  } catch (const Error &error) {
    throw LoneError(error);
  }
}

void Memory::adopt(std::byte *start, Index bytes) {
  mappings.push_back({start, static_cast<std::size_t>(bytes), false});
  reserved += bytes;
}

void Memory::bequeath(Memory &heir) {
  for (Mapping &mapping : mappings)
    if (std::exchange(mapping.owned, false))
      heir.mappings.push_back({mapping.start, mapping.bytes, true});
}

std::byte *Memory::scratch(Index bytes) {
  if (std::ssize(spare) < bytes) {
    spare = std::vector<std::byte>();
    spare.resize(bytes);
  }
  return spare.data();
}

Index Memory::resident_bytes() const {
  const Index page = page_bytes();
  Index bytes = std::ssize(spare);
  for (const Mapping &mapping : mappings) {
    std::vector<unsigned char> pages((mapping.bytes + page - 1) / page);
    mincore(mapping.start, mapping.bytes, pages.data());
    bytes += page * std::ranges::count_if(pages, [](unsigned char flags) { return flags & 1; });
  }
  return bytes;
}

Index page_bytes() { return sysconf(_SC_PAGESIZE); }

void first_touch(std::byte *start, Index bytes) {
  constexpr Index smallest_page = 4096;
#pragma omp parallel for schedule(static) if (bytes >= huge_page)
  for (Index offset = 0; offset < bytes; offset += smallest_page)
    start[offset] = std::byte{0};
}

} // namespace fusion
