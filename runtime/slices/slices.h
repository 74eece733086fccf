// The chains of steps that a run has declared, and the memory that their slabs take turns in.
#pragma once

#include "comm/domain.h"
#include "core/memory.h"
#include "fusion/slices.h"

#include <memory>

namespace fusion::slices {

class Runner;

class Chains {
public:
  Chains();
  ~Chains();

  Slices &declare(Context::State &run, Text label, int layout, Items<Dim> dims, Site site);
  /// Room for the slabs of any chain that has been declared.
  std::byte *workspace(Memory &memory);
  /// That, and the buffer of an overlapped transpose, on a rank of a domain that may be imagined.
  Index forecast_bytes(Domain &domain, int rank) const;

private:
  std::vector<std::unique_ptr<Runner>> runners;
  std::size_t planned = 0;
  std::byte *room = nullptr;
  Index room_bytes = 0;
};

} // namespace fusion::slices
