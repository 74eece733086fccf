// The arrays of a run.
#pragma once

#include "comm/domain.h"
#include "core/memory.h"
#include "core/placement.h"

#include <deque>

namespace fusion {

class Arrays {
public:
  Arrays(Domain &domain, Memory &memory) : domain(domain), memory(memory) {}

  Array &declare(Text name, Element element, int layout, Items<Dim> dims, Lifetime lifetime);
  /// Collective. Gives boxes and memory to the arrays declared since the last call.
  void allocate(int threads);

private:
  void allocate_here(int threads);

  Domain &domain;
  Memory &memory;
  std::deque<Array> arrays;
  std::vector<Tenant> homeless; ///< The last of `arrays`.
};

} // namespace fusion
