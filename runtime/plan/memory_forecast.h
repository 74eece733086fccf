// How much memory the fullest rank would need, from what a program declares.
#pragma once

#include "comm/domain.h"
#include "core/placement.h"
#include "plan/forecast.h"

namespace fusion {

class MemoryForecast {
public:
  using Buffer = std::function<Index(Domain &domain, int rank)>;

  void add_array(Array &array, Lifetime lifetime) { tenants.push_back({&array, lifetime}); }
  /// The two share their memory if every rank has the same slots of both.
  void pair(const Array &a, const Array &b) { pairs.emplace_back(&a, &b); }
  /// The buffers of a pool take turns in one memory.
  enum Pool : std::uint8_t { none, transforms, spectra };
  void add_buffer(Buffer buffer, Pool pool = none) {
    buffers.emplace_back(std::move(buffer), pool);
  }

  /// What the arrays take on one rank.
  Index array_bytes(Domain &domain, int rank, int threads) const;
  /// Fills in the memory, the buffers and the arrays.
  void settle(Domain &domain, Forecast &forecast) const;

private:
  std::vector<Tenant> without_twins(Domain &domain) const;

  std::vector<Tenant> tenants;
  std::vector<std::pair<const Array *, const Array *>> pairs;
  std::vector<std::pair<Buffer, Pool>> buffers;
};

} // namespace fusion
