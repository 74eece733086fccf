// Memory that the ranks of one node all see.
#pragma once

#include "comm/communicator.h"
#include "core/memory.h"

namespace fusion {

/// An MPI-3 window of zeros. Making and destroying it are collective.
class SharedMemory {
public:
  /// Each rank of `node` gives `bytes`, rounded up to whole pages, and counts them as its own. The
  /// parts follow each other. A rank on its own gets ordinary memory.
  SharedMemory(Communicator &node, Memory &memory, Index bytes);
  SharedMemory(const SharedMemory &) = delete;
  SharedMemory &operator=(const SharedMemory &) = delete;
  ~SharedMemory();

  std::byte *part(int rank) const { return start + rank * part_bytes; }

private:
  Index part_bytes;
  MPI_Win window = MPI_WIN_NULL;
  std::byte *start = nullptr;
};

} // namespace fusion
