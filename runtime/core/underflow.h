// Results too small for a normal number, which cost many processors a hundred times the usual time.
#pragma once

#include <cstdint>

namespace fusion {

/// While it lives, this thread's arithmetic gives zero for such results, or does not.
class Underflow {
public:
  explicit Underflow(bool flushes)
      : before(control()), during(flushes ? before | bit : before & ~bit) {
    if (during != before)
      set_control(during);
  }
  Underflow(const Underflow &) = delete;
  Underflow &operator=(const Underflow &) = delete;
  ~Underflow() {
    if (during != before)
      set_control(before);
  }

private:
#if defined(__x86_64__)
  // Operands are left alone: a vector's `max` would take them for zero where a scalar's might not.
  static constexpr std::uint32_t bit = 1U << 15U;
  static std::uint32_t control() { return __builtin_ia32_stmxcsr(); }
  static void set_control(std::uint32_t word) { __builtin_ia32_ldmxcsr(word); }
#elif defined(__aarch64__)
  static constexpr std::uint32_t bit = 1U << 24U;
  static std::uint32_t control() {
    std::uint64_t word = 0;
    asm volatile("mrs %0, fpcr" : "=r"(word));
    return static_cast<std::uint32_t>(word);
  }
  static void set_control(std::uint64_t word) { asm volatile("msr fpcr, %0" : : "r"(word)); }
#else
  // POWER has no such mode, and needs none.
  static constexpr std::uint32_t bit = 0;
  static std::uint32_t control() { return 0; }
  static void set_control(std::uint32_t) {}
#endif

  std::uint32_t before, during;
};

} // namespace fusion
