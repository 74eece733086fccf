// Lists that go from every rank to every other, while a matrix is set up.
#pragma once

#include "comm/communicator.h"

namespace fusion::solve::petsc {

/// Collective. Sends each rank its list, and returns the list from each.
template <class Item>
std::vector<std::vector<Item>> deliver(Communicator &ranks, std::vector<std::vector<Item>> lists) {
  std::vector<Index> sent, expected(ranks.size());
  for (const std::vector<Item> &list : lists)
    sent.push_back(std::ssize(list));
  MPI_Alltoall(sent.data(), 1, MPI_INT64_T, expected.data(), 1, MPI_INT64_T, ranks.handle());
  std::vector<std::vector<Item>> received(ranks.size());
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (rank == ranks.rank()) {
      received[rank] = std::move(lists[rank]);
      continue;
    }
    received[rank].resize(expected[rank]);
    ranks.receive(std::as_writable_bytes(std::span(received[rank])), rank, 0, requests);
    ranks.send(std::as_bytes(std::span(lists[rank])), rank, 0, requests);
  }
  Communicator::wait(requests);
  return received;
}

} // namespace fusion::solve::petsc
