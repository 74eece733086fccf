// The checkpoint that a restart goes on from.
#pragma once

#include "comm/communicator.h"
#include "core/memory.h"
#include "fusion/array.h"
#include "io/checkpoint_manifest.h"

#include <filesystem>
#include <optional>

namespace fusion {

struct SavedState {
  /// Collective. Checks every byte of a checkpoint; any damage is a `FileFailure` on all ranks.
  static SavedState open(const std::filesystem::path &path, Communicator &ranks);
  /// Collective. The newest whole checkpoint in a folder, if it has any. Damaged ones are named,
  /// and if all are, that is an error.
  static std::optional<SavedState> newest(const std::filesystem::path &folder, Communicator &ranks);

  /// Fills this rank's points of an array that is like the field.
  void read(const Manifest::Field &field, Array &array, Memory &memory) const;

  std::filesystem::path path;
  Manifest manifest;
  std::vector<Index> passed_over = {}; ///< The steps of newer ones, which are damaged.
};

} // namespace fusion
