// The file of `--params`.
#pragma once

#include "core/params.h"

namespace fusion {

/// The whole of a params file.
std::string load_params_file(const std::string &path);

/// Sets a param from each key of a TOML text. Messages point into `path`.
void apply_params_file(Params &params, std::string_view text, const std::string &path);

} // namespace fusion
