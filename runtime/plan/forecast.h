// What a plan says about a launch.
#pragma once

#include "profile/report.h"

#include <map>

namespace fusion {

struct Forecast {
  /// How the layouts would be split over some number of ranks.
  struct Division {
    int ranks;
    std::vector<Report::Split> splits;
    /// The large arrays' bytes, over what they would be if every rank held as much as the fullest.
    double balance;
  };
  struct Holding {
    std::string name;
    Index bytes;
  };
  /// What all ranks send for one place in the spec, in all of `steps`.
  struct Sender {
    std::string name, kind, file;
    int line;
    Index bytes, messages;
  };
  /// The chains of one solve.
  struct Supercells {
    std::string name, integrals;
    int line;
    Index cells, count, matrix_bytes;
    std::map<Index, Index> sizes;         ///< How many have each number of cells.
    double heaviest_rows, heaviest_sweep; ///< The most work of a rank, over the mean.
  };

  std::string program;
  int threads;
  std::vector<std::pair<std::string, Index>> axes; ///< With their sizes.
  Division division;
  Index memory_bytes;          ///< Of the fullest rank.
  Index buffer_bytes;          ///< The part of that which holds no array.
  std::vector<Holding> arrays; ///< Those in use at that rank's peak, the largest first.
  Index steps;                 ///< How many were counted.
  Index bytes_sent, messages_sent;
  std::vector<Sender> senders;
  std::vector<Supercells> supercells; ///< Those with the largest matrices first.
  std::vector<Division> nearby;
  /// Each says why the traffic may not be the run's. With none, it is exact.
  std::vector<std::string> estimates;

  double per_step(Index total) const {
    return static_cast<double>(total) / static_cast<double>(steps > 0 ? steps : 1);
  }
};

std::string format_text(const Forecast &forecast);
std::string format_json(const Forecast &forecast);

} // namespace fusion
