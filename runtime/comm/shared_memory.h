// Memory that the ranks of one node all see.
#pragma once

#include "comm/communicator.h"
#include "core/memory.h"

namespace fusion {

/// An MPI-3 window of zeros. Making and destroying it are collective: keep several `InOrder`.
class SharedMemory {
public:
  /// Each rank of `node` gives `bytes`, rounded up to whole pages, and counts them as its own. They
  /// make one block. A rank on its own gets ordinary memory.
  SharedMemory(Communicator &node, Memory &memory, Index bytes);
  SharedMemory(const SharedMemory &) = delete;
  SharedMemory &operator=(const SharedMemory &) = delete;
  ~SharedMemory();

  std::byte *data() const { return start; }

private:
  MPI_Win window = MPI_WIN_NULL;
  std::byte *start = nullptr;
};

/// Whether the machine could share so much more memory. Containers often allow little.
bool can_share(Index bytes);

} // namespace fusion
