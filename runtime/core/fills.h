// Fills that need no other rank. `Context` describes each.
#pragma once

#include "core/axis.h"

namespace fusion {

void tabulate(Array &array, const Axis &axis, Profile profile);
/// An array with no dimensions holds the partials of `threads` threads.
void clear(Array &array, Combiner combiner, int threads);
void poison(Array &array);

} // namespace fusion
