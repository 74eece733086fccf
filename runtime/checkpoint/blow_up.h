// Finds a NaN or an infinity in a field, and says where it is.
#pragma once

#include "comm/domain.h"

#include <array>
#include <optional>

namespace fusion {

struct BlowUp {
  /// The first among the points of a box of a field, which are packed in `data`.
  static std::optional<BlowUp> find(std::size_t field, const Array &like, const Box &box,
                                    std::span<const std::byte> data);

  /// The value and its place.
  std::string describe(const Domain &domain, const Array &like) const;

  std::size_t field;
  std::array<Index, max_rank> point;
  Complex value;
};

} // namespace fusion
