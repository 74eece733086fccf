// Finds a NaN or an infinity in a field.
#pragma once

#include "comm/domain.h"
#include "core/error.h"
#include "core/strided.h"

namespace fusion {

/// Whether this rank's points are all finite. In the same pass it copies them to `target`, if
/// given.
bool is_finite(const Array &array, const View *target = nullptr);

/// Collective. The error for the first point, of all ranks', that is not finite.
Error blow_up(const Domain &domain, const Array &array, Text name, Index step, double time,
              Site site);

} // namespace fusion
