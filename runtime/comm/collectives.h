// The operations on whole arrays that may need other ranks. `Context` describes each.
#pragma once

#include "comm/domain.h"
#include "comm/lanes.h"

namespace fusion {

/// The axes along which ranks hold different parts of `source`, and the same part of `target`.
AxisList axes_between(Domain &domain, const Array &target, const Array &source);

void slice(Domain &domain, Lanes &lanes, Array &target, const Array &source,
           std::span<const int> axes, std::span<const Index> indices);
void gather(Domain &domain, Lanes &lanes, Array &target, const Array &source);
/// If `reproducible`, each rank goes on from the sums of the one before it, as one rank would.
void scan(Domain &domain, Lanes &lanes, Memory &memory, Array &array, int axis, bool reproducible);
/// Along an axis of a mosaic, a scan gathers its lines into this array, which has no memory.
Array whole_lines_of(Domain &domain, Array array, int axis);
/// A reproducible scan hands its lines on in so many bundles, so that ranks can work at the same
/// time.
Index scan_bundles(Index lines, int ranks);

} // namespace fusion
