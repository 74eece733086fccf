// The time of each run of a time loop, for `fusionc replay`.
#pragma once

namespace fusion {

/// Appends a line of these three numbers to the file that FUSION_LAPS names, if that is set. The
/// lap `began` so many seconds after the program.
void note_lap(int rank, double began, double seconds);

} // namespace fusion
