#include "comm/shares.h"

namespace fusion {

Shares owned_shares(Domain &domain, const Array &array) {
  return shares_of(domain, array, [](const Array &share) { return share.owned; });
}

Shares as_sources(Domain &domain, const Array &array, Shares shares) {
  for (int rank = 0; domain.grid(array.layout).mosaic() && rank < std::ssize(shares); ++rank)
    if (!domain.is_source(array, rank))
      shares[rank].clear();
  return shares;
}

Shares window_sources(Domain &domain, const Array &array) {
  Shares shares = shares_of(domain, array, [&](const Array &share) {
    Box box = share.window;
    for (int dim = 0; dim < share.rank; ++dim) {
      if (share.slots[dim].begin > 0)
        box[dim].begin = share.slots[dim].begin;
      if (share.slots[dim].end < domain.axis(share, dim).slots())
        box[dim].end = std::min(box[dim].end, share.slots[dim].end);
    }
    return box;
  });
  return as_sources(domain, array, std::move(shares));
}

} // namespace fusion
