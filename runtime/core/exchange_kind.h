// The ways in which a redistribution can be carried out.
#pragma once

#include <array>
#include <cstdint>

namespace fusion {

enum class ExchangeKind : std::uint8_t { automatic, pairwise, isend, alltoallv, alltoallw, shared };

/// As `--exchange` spells them.
inline constexpr std::array exchange_names = {"auto",      "pairwise",  "isend",
                                              "alltoallv", "alltoallw", "shared"};

} // namespace fusion
