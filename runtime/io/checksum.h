// The checksum of checkpoints and journals: the 64 bits of XXH3.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <xxhash.h>

namespace fusion {

class Checksum {
public:
  Checksum() { XXH3_64bits_reset(state.get()); }

  static std::uint64_t of(std::span<const std::byte> bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
  }

  void add(std::span<const std::byte> bytes) {
    XXH3_64bits_update(state.get(), bytes.data(), bytes.size());
  }
  std::uint64_t value() const { return XXH3_64bits_digest(state.get()); }

private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state{XXH3_createState(),
                                                                 XXH3_freeState};
};

} // namespace fusion
