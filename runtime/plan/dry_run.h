// `--dry-run`.
#pragma once

#include "comm/communicator.h"
#include "core/command_line.h"

namespace fusion {

/// Collective. Rank 0 rehearses the program alone, and prints the forecast.
void dry_run(const Program &program, Options options, Communicator &ranks);

} // namespace fusion
