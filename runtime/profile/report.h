// What a finished run says about itself.
#pragma once

#include "fusion/types.h"

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace fusion {

struct Report {
  struct Region {
    std::string name, kind, file;
    int line;
    Index calls;
    double seconds, fastest_seconds; ///< On the slowest and on the fastest rank.
    double bytes, flops;             ///< Of a kernel, on all ranks.

    bool has_rates() const { return kind == "kernel" && seconds > 0; }
  };
  /// What all the run's threads reach together, in a second.
  struct Roofs {
    double bytes, flops;
  };
  /// While stepping. The first is the product of the next two, as the POP centre defines them.
  struct Efficiency {
    double parallel, load_balance, communication;
    double rank_balance; ///< The factor of the load balance that is not due to threads.
  };
  struct Split {
    std::string layout;
    std::vector<std::pair<std::string, int>> parts; ///< By axis.
  };
  struct Solve {
    std::string name, file, method;
    int line;
    /// The methods that failed before this one, each with its reason.
    std::vector<std::pair<std::string, std::string>> abandoned;
    Index calls, set_ups;
    Index iterations, total_iterations;  ///< The most in one call, and those of all calls.
    std::optional<double> residual;      ///< The largest that was measured.
    std::optional<Index> factor_entries; ///< The most.
    double set_up_seconds, solve_seconds;
  };

  std::string program;
  int ranks, threads;
  Index steps;
  double setup_seconds, stepping_seconds, total_seconds;
  Index memory_forecast_bytes, memory_peak_bytes; ///< Of the largest rank.
  Index bytes_sent, messages_sent;                ///< By all ranks, while stepping.
  bool single;
  double file_seconds; ///< Spent on outputs and checkpoints while stepping.
  std::optional<Roofs> roofs;
  std::optional<Efficiency> efficiency;
  std::vector<Split> splits;
  std::vector<Solve> solves;
  std::vector<Region> regions;
};

/// Those that split something, each as `--split` takes it.
std::vector<std::string> spell_splits(const std::vector<Report::Split> &splits);

/// The timing table that ends a run.
std::string format_table(const Report &report);

/// A sentence on the run's largest loss, or nothing if it was too short to tell.
std::string advise(const Report &report);

/// Writes JSON.
void write_report_file(const Report &report, const std::string &path);

/// Makes the file's folder if need be. `fill` is called even if the file cannot be opened.
void write_text_file(const std::string &path, Text what,
                     const std::function<void(std::ostream &)> &fill);

} // namespace fusion
