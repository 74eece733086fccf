// Measures what this machine can do, with all of a run's ranks and threads at work at once.
#pragma once

#include "comm/communicator.h"
#include "profile/report.h"

namespace fusion {

/// Collective. It takes some hundredths of a second, and 2 MB a thread.
Report::Roofs measure_roofs(Communicator &ranks, bool single);

} // namespace fusion
