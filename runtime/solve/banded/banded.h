// The method `banded`.
#pragma once

#include "solve/banded/arrangement.h"
#include "solve/banded/division.h"

namespace fusion::solve::banded {

/// About what the masks and the line solver take from `Memory` on a rank.
Index forecast_lines(const Arrangement &arrangement, const Division &division, Domain &domain);

} // namespace fusion::solve::banded
