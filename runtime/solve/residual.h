// How far given values are from solving a system, measured through `Entries`. It is slow, and
// serves messages and tests.
#pragma once

#include "solve/system.h"

namespace fusion::solve {

/// Collective. The norm of the residual over that of the right sides, or the norm itself if they
/// are zero. The constant that makes a singular system solvable is no part of it, and the pins are
/// ignored. Every rank takes a copy of the unknowns.
double measure_residual(const Operator &op, std::span<Array *const> unknowns,
                        std::span<const Array *const> right_sides);

} // namespace fusion::solve
