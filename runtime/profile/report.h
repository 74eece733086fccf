// What a finished run says about itself.
#pragma once

#include "fusion/types.h"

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
  std::vector<Split> splits;
  std::vector<Solve> solves;
  std::vector<Region> regions;
};

/// Those that split something, each as `--split` takes it.
std::vector<std::string> spell_splits(const std::vector<Report::Split> &splits);

/// The timing table that ends a run.
std::string format_table(const Report &report);

/// Writes JSON, making the file's folder if need be.
void write_report_file(const Report &report, const std::string &path);

} // namespace fusion
