// Fills an array from a dataset, a small piece at a time.
#pragma once

#include "core/memory.h"
#include "io/input_match.h"

namespace fusion::input {

/// Fills the owned points, and reads only the part of the dataset that lies round them. A point
/// gets the same bits however the array is split.
void fill(Array &array, Dataset &dataset, const std::vector<Match> &matches, Memory &memory);

} // namespace fusion::input
