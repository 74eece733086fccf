// The transforms of one unknown along the circulant axes, between whole arrays.
#pragma once

#include "solve/banded/division.h"
#include "spectral/transforms.h"

namespace fusion::solve::fourier {

using banded::Arrangement;
using banded::Division;

/// A transform of an unknown, whose mode side is shared out as the systems of the batch are. That
/// of a filter has yet to be told of its multiplier.
spectral::Problem problem_of(const Arrangement &arrangement, const Division &division,
                             const Unknown &unknown, TransformKind kind);

/// The most that a rank needs for a transform.
struct TransformBytes {
  Index workspace, multiplier;
};
TransformBytes forecast_transform(const spectral::Problem &problem, Domain &domain, int threads);

/// Collective. Sets the points of `target` that lie in a box, and says whether this rank's are all
/// finite. Only the space side may be real where the transform is complex.
bool run(Transform &transform, const Array &target, const Box &box, const Array &source);

} // namespace fusion::solve::fourier
