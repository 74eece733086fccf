// The functions of the C library that kernels call on reals.
//
// A C++ compiler may work out such a call itself, or join a sine and a cosine into one call, and so
// change the last bit. It can do that at the ends of a row and not in its vectors. So a
// reproducible program calls them through the runtime, where the compiler cannot see what they are.
#pragma once

// clang-format off
#define FUSION_LIBRARY_FUNCTIONS(ONE, TWO)                                                          \
  ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh) ONE(exp)  \
  ONE(log) ONE(log10) ONE(erf) ONE(erfc) TWO(atan2) TWO(pow) TWO(hypot)
// clang-format on

namespace fusion::math {

#ifdef FUSION_REPRODUCIBLE
inline namespace opaque {
#define FUSION_ONE(name) [[gnu::const]] double name(double x) noexcept;
#define FUSION_TWO(name) [[gnu::const]] double name(double a, double b) noexcept;
#else
inline namespace visible {
#define FUSION_ONE(name)                                                                           \
  inline double name(double x) { return __builtin_##name(x); }
#define FUSION_TWO(name)                                                                           \
  inline double name(double a, double b) { return __builtin_##name(a, b); }
#endif

FUSION_LIBRARY_FUNCTIONS(FUSION_ONE, FUSION_TWO)
#undef FUSION_ONE
#undef FUSION_TWO

} // namespace opaque or visible
} // namespace fusion::math
