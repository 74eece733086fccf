// The memory of arrays and buffers.
#pragma once

#include "fusion/types.h"

#include <cstddef>
#include <vector>

namespace fusion {

/// Hands out zeroed memory that lasts as long as it does, and keeps the account for the report.
class Memory {
public:
  Memory() = default;
  Memory(const Memory &) = delete;
  Memory &operator=(const Memory &) = delete;
  ~Memory();

  /// Untouched pages, huge ones if the block is large. Throws an error on this rank if it fails.
  std::byte *reserve(Index bytes);
  /// As `reserve`, where the ranks cannot agree on a failure: it is a `LoneError`.
  std::byte *reserve_alone(Index bytes);
  /// Takes whole pages that another owns into the account.
  void adopt(std::byte *start, Index bytes);
  /// Room for a message or a piece of a file, good until the next call. It grows to the largest
  /// request, so only a first step can allocate.
  std::byte *scratch(Index bytes);

  /// Leaves its own blocks to another, which keeps them when this one goes.
  void bequeath(Memory &heir);

  /// From now on `reserve` only maps addresses, which may be more than the machine could fill.
  void promise_only() { promising = true; }
  bool only_promises() const { return promising; }

  /// What has been reserved or adopted.
  Index reserved_bytes() const { return reserved; }
  /// What of that is resident, as the system measures it, and the scratch.
  Index resident_bytes() const;

private:
  struct Mapping {
    void *start;
    std::size_t bytes;
    bool owned;
  };

  std::vector<Mapping> mappings;
  std::vector<std::byte> spare;
  Index reserved = 0;
  bool promising = false;
};

Index page_bytes();

/// Has each thread touch its part of some zeroed memory, which puts the pages near that thread.
void first_touch(std::byte *start, Index bytes);

} // namespace fusion
