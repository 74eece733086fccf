// The command line of a compiled program.
#pragma once

#include "core/exchange_kind.h"
#include "core/splits.h"
#include "fusion/program.h"

#include <string>
#include <vector>

namespace fusion {

/// Where a response solve adds up over velocity.
enum class Integrals : std::uint8_t { automatic, reduce, local };
constexpr std::array<Text, 3> integrals_names = {"auto", "reduce", "local"};

enum class ProgressStyle : std::uint8_t { automatic, bar, lines, none };

struct Options {
  bool takes_checkpoints() const {
    return restart || checkpoint_steps > 0 || checkpoint_seconds > 0 || walltime > 0 ||
           !stage.empty();
  }

  std::vector<std::string> settings; ///< Each is `name=value`.
  std::string params_file;
  std::string out;
  bool overwrite = false, restart = false;
  Index checkpoint_steps = 0;                  ///< Or 0, as are the next two, if not given.
  double checkpoint_seconds = 0, walltime = 0; ///< In seconds.
  std::string stage;
  SplitWishes wishes;
  ExchangeKind exchange = ExchangeKind::automatic;
  Integrals integrals = Integrals::automatic;
  std::vector<std::string> solvers;       ///< Each is `unknown=METHOD`.
  std::vector<std::string> petsc_options; ///< What follows `--`.
  ProgressStyle progress = ProgressStyle::automatic;
  std::string report_file, trace_file;
  Index tile_kib = 0, time_depth = 0, trial_steps = 0; ///< Or 0, if not given.
  bool dry_run = false, json = false;
  int planned_ranks = 0; ///< Or 0, for those of this launch.
  /// The help or the version, if the user asked for that instead of a run.
  std::string answer;
};

/// Throws a usage error for a malformed command line.
Options parse_command_line(const Program &program, int argc, const char *const *argv);

} // namespace fusion
