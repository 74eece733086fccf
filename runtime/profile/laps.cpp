#include "profile/laps.h"

#include <cstdlib>
#include <fmt/format.h>
#include <fstream>

namespace fusion {

void note_lap(int rank, double began, double seconds) {
  if (const char *path = std::getenv("FUSION_LAPS"))
    std::ofstream(path, std::ios::app) << fmt::format("{} {} {}\n", rank, began, seconds);
}

} // namespace fusion
