// Inverse response matrices in a file, which spares a restart their set-up.
//
// The file holds all entries, chain by chain and row by row, and then a checksum. Its name has the
// operator's fingerprint. Any split can read it, and one that is missing or damaged only costs
// time.
#pragma once

#include "solve/chains/schedule.h"

#include <filesystem>

namespace fusion::solve::chains {

/// Calls are collective. `entries` are those of the rows that this rank holds.
class Archive {
public:
  /// `fingerprint` is this rank's part of it.
  Archive(const Schedule &schedule, std::uint64_t fingerprint);

  /// Says whether it found them whole. If not, the entries are spoilt.
  bool load(std::span<Number> entries);
  /// Does nothing if the file is there already, and warns if it cannot be written.
  void save(std::span<Number> entries);

  std::filesystem::path path;

private:
  /// Calls `action(offset in the file, bytes)` for each row, or for each chain's run of rows.
  template <class Action>
  void for_each_run(std::span<Number> entries, bool by_row, const Action &action) const;
  std::uint64_t checksum_of(std::span<Number> entries) const;

  const Schedule &schedule;
  Communicator &ranks;
  std::vector<Index> offsets; ///< Of each chain, and of the checksum.
  bool is_saved = false;
};

} // namespace fusion::solve::chains
