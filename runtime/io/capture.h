// The outputs that hold a statement's inputs and results. docs/capture.md gives their format.
#pragma once

#include "io/output.h"

#include <deque>

namespace fusion {

bool is_capture(const Output &output);

/// Gives a new file the attribute that says what it captures.
void describe_capture(const std::string &path);

/// Throws `FileFailure` unless an existing file captures what this program does.
void require_same_capture(const std::string &path);

/// Tells the user of a finished run where its capture is, or that it lacks the one asked for.
void report_capture(const std::deque<Output> &outputs);

} // namespace fusion
