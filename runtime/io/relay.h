// Collective calls for what goes to and from files. None of it counts as the program's traffic.
#pragma once

#include "comm/domain.h"

#include <algorithm>

namespace fusion::relay {

/// Gives every rank the bytes of rank 0.
void tell_bytes(const Communicator &ranks, std::span<std::byte> bytes);

/// The same for a value, or for a string or vector, whose length rank 0 sets too.
template <class T>
void tell(const Communicator &ranks, T &value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    tell_bytes(ranks, std::as_writable_bytes(std::span(&value, 1)));
  } else {
    std::size_t size = value.size();
    tell(ranks, size);
    value.resize(size);
    tell_bytes(ranks, std::as_writable_bytes(std::span(value)));
  }
}

/// Rank 0 is handed each rank's bytes in turn, so that it needs room for only one's. Ranks with
/// none are left out. No exchange may be under way.
void funnel(const Communicator &ranks, std::span<const std::byte> own,
            const std::function<void(int, std::span<std::byte>)> &take);

/// On rank 0, the items of all ranks, in their order.
template <class T>
std::vector<T> gather(const Communicator &ranks, const std::vector<T> &own) {
  std::vector<T> all;
  funnel(ranks, std::as_bytes(std::span(own)), [&](int, std::span<std::byte> bytes) {
    const std::size_t count = bytes.size() / sizeof(T);
    all.resize(all.size() + count);
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(all).last(count)).begin());
  });
  return all;
}

/// Each rank's box, on all of them.
std::vector<Box> share(const Communicator &ranks, const Box &own);

/// Whether it falls to this rank to write its points of an array, of the ranks that have copies.
bool writes(Domain &domain, const Array &array);

} // namespace fusion::relay
