// Memory for hierarchies, whose shapes depend on the coefficients.
#pragma once

#include "core/memory.h"

#include <mutex>

namespace fusion::solve::multigrid {

/// Hands out parts of a few large blocks, and asks the run for more only when they are used up.
class Arena {
public:
  explicit Arena(Memory &memory) : memory(memory) {}

  /// Aligned to a cache line. Any thread may call it.
  std::byte *take(Index bytes, bool zeroed);

  /// How much of each block has been taken.
  using Mark = std::vector<Index>;
  Mark mark() const;
  /// All that was taken since a mark, or at all, may be handed out again. For both, no other thread
  /// may be taking.
  void reset(const Mark &since = {});

private:
  struct Block {
    std::byte *start;
    Index bytes, used;
    Index soiled; ///< Beyond this it has never been handed out.
  };

  Memory &memory;
  std::mutex taking;
  std::vector<Block> blocks;
  Index total = 0;
};

/// What a thread's scratch is for. A use may outlast calls that make another.
enum class Use : std::uint8_t { line, parents, set_up };

/// The calling thread's room for some elements, which hold anything.
std::byte *scratch_bytes(Use use, Index bytes);

template <class T>
T *scratch(Use use, Index count) {
  return reinterpret_cast<T *>(scratch_bytes(use, count * Index{sizeof(T)}));
}

} // namespace fusion::solve::multigrid
