#include "comm/shared_memory.h"

#include <algorithm>
#include <filesystem>
#include <memory>

namespace fusion {

SharedMemory::SharedMemory(Communicator &node, Memory &memory, Index bytes) {
  const Index part_bytes = (bytes + page_bytes() - 1) / page_bytes() * page_bytes();
  if (node.size() == 1) {
    start = memory.reserve_alone(part_bytes);
    return;
  }
  // MPI promises no alignment, so there is a page to spare.
  void *base = nullptr;
  MPI_Win_allocate_shared(part_bytes + (node.is_root() ? page_bytes() : 0), 1, MPI_INFO_NULL,
                          node.handle(), static_cast<void *>(&base), &window);
  MPI_Aint room = 0;
  int unit = 0;
  MPI_Win_shared_query(window, 0, &room, &unit, static_cast<void *>(&base));
  auto left = static_cast<std::size_t>(room);
  start = static_cast<std::byte *>(std::align(page_bytes(), part_bytes, base, left));
  std::byte *own = start + node.rank() * part_bytes;
  std::fill_n(own, part_bytes, std::byte{0});
  memory.adopt(own, part_bytes);
  node.barrier();
}

SharedMemory::~SharedMemory() {
  if (window != MPI_WIN_NULL)
    MPI_Win_free(&window);
}

bool can_share(Index bytes) {
  std::error_code fault;
  const std::uintmax_t room = std::filesystem::space("/dev/shm", fault).available;
  // Half is left for MPI and the lanes.
  return !fault && room / 2 >= static_cast<std::uintmax_t>(bytes);
}

} // namespace fusion
