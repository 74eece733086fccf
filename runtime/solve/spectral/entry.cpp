#include "solve/backend.h"

namespace fusion::solve {

const MethodEntry spectral_entry = {[](const System &, Method) -> std::unique_ptr<Backend> {
                                      throw Failure{Failure::unavailable,
                                                    "this build does not have the method"};
                                    },
                                    [](const System &, Domain &, Method) { return Index{0}; }};

} // namespace fusion::solve
