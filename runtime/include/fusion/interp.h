// Interpolation along whole axes: `interp` of the language.
#pragma once

#include "fusion/context.h"

namespace fusion {

enum class Interpolant : std::uint8_t { spline, lagrange };

/// Collective. Fills the owned points of `target` with the interpolant of `source`, at the real
/// `positions` along `axes`. Both are real, or both complex.
///
/// This rank holds all of those axes of `source`, whose owned points are overwritten. Its other
/// axes are among those of `target`, as are the axes of each position, in any order. A target with
/// no axes gets the same bits on every rank. A bad `degree`, or an axis too short for it, stops the
/// run.
void interpolate_along(Context &context, Array &target, Array &source, Interpolant interpolant,
                       Index degree, Items<int> axes, Items<const Array *> positions, Site site);

} // namespace fusion
