// What a restart needs to prune filters as the unbroken run would, and so to get its bits.
//
// A filter whose multiplier changes keeps the modes of the first, or else all. So its route, and
// with that its rounding, depends on more than the present multiplier.
#pragma once

#include "fusion/context.h"
#include "spectral/problem.h"

#include <map>
#include <string>

namespace fusion::spectral {

using Choices = std::map<std::string, std::string>;

/// Collective. FFTW's wisdom; and on rank 0, the modes that such filters keep. A restart finds both
/// in `Plans::wisdom`.
Choices choices_of(Context::State &run);

/// Tells a program's transforms apart by `number`, and their teams by what `box` has of the
/// multiplier's batch.
std::string key_of_support(const Problem &problem, std::size_t number, const Box &box);
bool is_key_of_support(std::string_view key);

/// A digit for each of the problem's modes.
std::string spell_support(const Problem &problem, const Support &support);
/// Gives nothing if the text is for other modes.
std::optional<Support> parse_support(const Problem &problem, std::string_view text);

} // namespace fusion::spectral
