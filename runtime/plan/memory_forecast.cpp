#include "plan/memory_forecast.h"

#include "core/strided.h"
#include "plan/counts.h"

#include <deque>
#include <set>

namespace fusion {
namespace {

/// Larger shares come first, the last has a wall's extra slot, and one between has two neighbours.
std::set<int> likely_fullest(Domain &domain) {
  std::set<int> ranks = {0, domain.communicator().size() - 1};
  for (int layout = 0; layout < std::ssize(domain.layouts); ++layout) {
    const ProcessGrid &grid = domain.grid(layout);
    int inner = 0;
    for (const ProcessGrid::Side &side : grid.sides().subspan(grid.mosaic() ? 1 : 0))
      inner += side.stride;
    ranks.insert(inner);
    // Any shape of a mosaic's parts may be the fullest.
    std::set<std::vector<Index>> shapes;
    for (int part = 0; grid.mosaic() && part < grid.mosaic()->parts(); ++part) {
      std::vector<Index> shape;
      for (const Interval side : grid.mosaic()->boxes[part].dims)
        shape.push_back(side.size());
      if (const int first = part * grid.sides()[0].stride; shapes.insert(shape).second)
        ranks.insert({first, first + inner});
    }
  }
  return ranks;
}

std::vector<Tenant> shares_of(std::vector<Tenant> tenants, Domain &domain, int rank,
                              std::deque<Array> &shares) {
  for (Tenant &tenant : tenants)
    tenant.array = &shares.emplace_back(share_of(domain, *tenant.array, rank));
  return tenants;
}

/// The arrays in use when most bytes are, the largest first.
std::vector<Forecast::Holding> at_peak(std::span<const Tenant> tenants) {
  std::vector<Forecast::Holding> peak;
  Index most = -1;
  for (const Tenant &newest : tenants) {
    std::vector<Forecast::Holding> live;
    Index total = 0;
    for (const auto &[array, lifetime] : tenants) {
      const int now = newest.lifetime.first;
      if (array->rank == 0 ||
          (lifetime.first >= 0 && (now < lifetime.first || now > lifetime.last)))
        continue;
      live.push_back({array->name, span_of(*array) * bytes_of(array->element)});
      total += live.back().bytes;
    }
    if (total > most) {
      most = total;
      peak = std::move(live);
    }
  }
  std::ranges::sort(peak, {}, [](const Forecast::Holding &array) {
    return std::pair(-array.bytes, std::string_view(array.name));
  });
  return peak;
}

} // namespace

std::vector<Tenant> MemoryForecast::without_twins(Domain &domain) const {
  std::vector<Tenant> kept = tenants;
  std::map<const Array *, const Array *> elders;
  const auto eldest = [&](const Array *array) {
    while (elders.contains(array))
      array = elders[array];
    return std::ranges::find(kept, array, &Tenant::array);
  };
  for (const auto &[a, b] : pairs) {
    const auto elder = eldest(a), younger = eldest(b);
    if (elder == younger || elder == kept.end() || younger == kept.end() ||
        !domain.deals_alike(*a, *b))
      continue;
    elder->lifetime = joined(elder->lifetime, younger->lifetime);
    elders[younger->array] = elder->array;
    kept.erase(younger);
  }
  return kept;
}

Index MemoryForecast::array_bytes(Domain &domain, int rank, int threads) const {
  std::deque<Array> shares;
  return place(shares_of(without_twins(domain), domain, rank, shares), threads).bytes;
}

void MemoryForecast::settle(Domain &domain, Forecast &forecast) const {
  const std::vector<Tenant> housed = without_twins(domain);
  forecast.memory_bytes = -1;
  for (const int rank : likely_fullest(domain)) {
    std::deque<Array> shares;
    const std::vector<Tenant> own = shares_of(housed, domain, rank, shares);
    Index pools[spectra + 1] = {};
    for (const auto &[buffer, pool] : buffers)
      pools[pool] = std::max(pools[pool], buffer(domain, rank) + (pool == none ? pools[pool] : 0));
    const Index buffer_bytes = pools[none] + pools[transforms] + pools[spectra];
    const Index bytes = place(own, forecast.threads).bytes + buffer_bytes;
    if (bytes > forecast.memory_bytes) {
      forecast.memory_bytes = bytes;
      forecast.buffer_bytes = buffer_bytes;
      forecast.arrays = at_peak(own);
    }
  }
}

} // namespace fusion
