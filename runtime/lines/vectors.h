// The vectors of the processor that the program runs on.
#pragma once

namespace fusion {

/// 128, 256 or 512. From 256 they also have fused multiply-adds.
inline int widest_vector_bits() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return 512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return 256;
#endif
  return 128;
}

namespace lines {

/// Lines come in *groups* of one lane or of so many. A *cell* holds a number for each lane: the
/// real parts, and then any imaginary parts.
constexpr int group_lanes = 8;

} // namespace lines
} // namespace fusion
