// What the runtime's fuzzers share: a program's params, and the one way in which input may fail.
#pragma once

#include "core/error.h"
#include "core/params.h"

#include <cstdlib>

namespace fusion {

inline const Program sample = {"sample",
                               "A program to fuzz",
                               "",
                               "0",
                               {{"steps", ParamType::integer, "10", "How many", false},
                                {"dt", ParamType::real, "0.1", "", false},
                                {"DT", ParamType::real, "2 * dt", nullptr, false},
                                {"on", ParamType::boolean, "true", "", false},
                                {"file", ParamType::text, "\"a\"", "", false},
                                {"mass", ParamType::list, "[1]", "", false},
                                {"μ", ParamType::real, "1.", "", false},
                                {"order", ParamType::integer, "2", "", true}},
                               nullptr};

inline void require(bool holds) {
  if (!holds)
    std::abort();
}

/// Any other exception would reach the user as an internal error, so it ends the fuzzer.
template <class Action>
void allow_usage_error(const Action &action) {
  try {
    action();
  } catch (const Error &error) {
    require(error.status == exit_usage);
  }
}

/// A program reads each param as its declared type.
inline void require_declared_types(const Params &params) {
  for (const Params::Entry &entry : params.all())
    require(!entry.value || entry.value->index() == static_cast<std::size_t>(entry.info.type));
}

} // namespace fusion
