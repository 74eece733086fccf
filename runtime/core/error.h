// How a run fails.
#pragma once

#include "fusion/types.h"

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace fusion {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;
/// Stopped early with a checkpoint, so the job should be queued again.
constexpr int exit_unfinished = 75;

/// A failure that every rank throws at once. `what` is the whole line that the user sees.
class Error : public std::runtime_error {
public:
  explicit Error(const std::string &message, Site site = {}, int status = exit_failure);
  static Error from_line(const std::string &line, int status) { return {status, line}; }

  int status;
  std::string note; ///< Printed after the message.

private:
  Error(int status, const std::string &line) : std::runtime_error(line), status(status) {}
};

/// A failure that other ranks may know nothing of, so that it ends the job by force.
class LoneError : public Error {
public:
  explicit LoneError(const Error &error) : Error(error) {}
};

inline Error usage_error(const std::string &message) { return Error(message, {}, exit_usage); }

/// The end of a message about an unknown name: the likeliest of `known`, or else all of them.
std::string suggest(std::string_view name, const std::vector<std::string> &known);

} // namespace fusion
