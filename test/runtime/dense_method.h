// A method for testing what lies round the methods: Gauss's elimination on every rank, for one
// unknown with few points.
#pragma once

#include "solve/backend.h"

namespace fusion::solve {

extern const MethodEntry dense_entry;

} // namespace fusion::solve
