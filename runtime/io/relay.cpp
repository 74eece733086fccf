#include "io/relay.h"

namespace fusion::relay {

void tell_bytes(const Communicator &ranks, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const Index piece = std::min<Index>(std::ssize(bytes), 1 << 30);
    MPI_Bcast(bytes.data(), static_cast<int>(piece), MPI_BYTE, 0, ranks.handle());
    bytes = bytes.subspan(piece);
  }
}

void funnel(const Communicator &ranks, std::span<const std::byte> own,
            const std::function<void(int, std::span<std::byte>)> &take) {
  const int size = static_cast<int>(own.size());
  std::vector<int> sizes(ranks.is_root() ? ranks.size() : 0);
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, ranks.handle());
  if (!ranks.is_root() && size > 0)
    MPI_Ssend(own.data(), size, MPI_BYTE, 0, exchange_tag, ranks.handle());
  std::vector<std::byte> bytes;
  for (int rank = 0; rank < std::ssize(sizes); ++rank) {
    if (sizes[rank] == 0)
      continue;
    bytes.resize(sizes[rank]);
    if (rank == 0)
      std::ranges::copy(own, bytes.begin());
    else
      MPI_Recv(bytes.data(), sizes[rank], MPI_BYTE, rank, exchange_tag, ranks.handle(),
               MPI_STATUS_IGNORE);
    take(rank, bytes);
  }
}

std::vector<Box> share(const Communicator &ranks, const Box &own) {
  std::vector<Box> boxes(ranks.size());
  MPI_Allgather(&own, sizeof own, MPI_BYTE, boxes.data(), sizeof own, MPI_BYTE, ranks.handle());
  return boxes;
}

bool writes(Domain &domain, const Array &array) {
  const AxisList split = domain.split_axes(array);
  return std::span<const int>(split).empty() ? domain.communicator().is_root()
                                             : domain.grid(array.layout).leads(split);
}

} // namespace fusion::relay
