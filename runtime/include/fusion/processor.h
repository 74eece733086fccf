// Checks that a processor can run the code that includes this header.
#pragma once

#include "fusion/types.h"

// The extensions that a C++ compiler may use unasked, each with the macro that says that it may.
// clang-format off
#if defined(__x86_64__)
#define FUSION_EXTENSIONS(X)                                                                       \
  X(__SSE3__, "sse3") X(__SSSE3__, "ssse3") X(__SSE4_1__, "sse4.1") X(__SSE4_2__, "sse4.2")        \
  X(__POPCNT__, "popcnt") X(__AVX__, "avx") X(__AVX2__, "avx2") X(__FMA__, "fma")                  \
  X(__BMI__, "bmi") X(__BMI2__, "bmi2") X(__SSE4A__, "sse4a") X(__AVX512F__, "avx512f")            \
  X(__AVX512VL__, "avx512vl") X(__AVX512DQ__, "avx512dq") X(__AVX512BW__, "avx512bw")              \
  X(__AVX512CD__, "avx512cd") X(__AVX512VBMI__, "avx512vbmi") X(__GFNI__, "gfni")                  \
  X(__AVX512VBMI2__, "avx512vbmi2")
#elif defined(__aarch64__)
#define FUSION_EXTENSIONS(X)                                                                       \
  X(__ARM_FEATURE_ATOMICS, ATOMICS) X(__ARM_FEATURE_SVE, SVE)
#elif defined(__powerpc64__)
#define FUSION_EXTENSIONS(X)                                                                       \
  X(__VSX__, "vsx") X(_ARCH_PWR8, "arch_2_07") X(_ARCH_PWR9, "arch_3_00") X(_ARCH_PWR10, "arch_3_1")
#else
#define FUSION_EXTENSIONS(X)
#endif
// clang-format on

// A macro that is not defined stands for its own name, which is longer than "1".
#define FUSION_SPELLING(macro) #macro
#define FUSION_IS_USED(macro, name) sizeof FUSION_SPELLING(macro) == 2,

namespace fusion {

/// What some code was compiled for.
struct Demands {
  bool extensions[32]; ///< In the order of `FUSION_EXTENSIONS`.
  int sve_bits;        ///< Or 0. With another length it would give wrong results.
};

#ifdef __ARM_FEATURE_SVE_BITS
constexpr Demands own_demands = {{FUSION_EXTENSIONS(FUSION_IS_USED)}, __ARM_FEATURE_SVE_BITS};
#else
constexpr Demands own_demands = {{FUSION_EXTENSIONS(FUSION_IS_USED)}, 0};
#endif

/// Null if this processor suits, and otherwise the error to show. It lasts until the next call.
Text processor_fault(const Demands &demands, Text target);

/// Ends the process with a message, if this processor falls short. Any processor can run it.
void require_processor(const Demands &demands, Text target);

} // namespace fusion
