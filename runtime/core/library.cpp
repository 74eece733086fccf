#define FUSION_REPRODUCIBLE
#include "fusion/library.h"

namespace fusion::math::inline opaque {

#define FUSION_ONE(name)                                                                           \
  double name(double x) noexcept { return __builtin_##name(x); }
#define FUSION_TWO(name)                                                                           \
  double name(double a, double b) noexcept { return __builtin_##name(a, b); }

FUSION_LIBRARY_FUNCTIONS(FUSION_ONE, FUSION_TWO)

} // namespace fusion::math::inline opaque
