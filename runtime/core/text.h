// Small conversions to and from text.
#pragma once

#include "fusion/types.h"

#include <string>
#include <string_view>
#include <vector>

namespace fusion {

std::string_view trim(std::string_view text);
/// The trimmed parts between separators; none if the text is blank.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string> &parts, std::string_view separator);

/// A name in NFKC, the form in which the language compares names.
std::string normalised(std::string_view name);

/// The shortest spelling that reads back as the same real: `1.0`, `1e-05`, `nan`.
std::string show(double value);
std::string show(Complex value);
std::string show_bytes(double bytes);
/// `1 rank`, `2 ranks`.
std::string counted(Index count, Text noun);

} // namespace fusion
