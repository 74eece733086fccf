// What a file held before it was overwritten, so that a crash of the node can be undone.
#pragma once

#include "io/file.h"

#include <optional>
#include <set>
#include <vector>

namespace fusion {

/// Some bytes of a file.
struct Patch {
  Index offset;
  std::vector<std::byte> bytes;
};

/// A list of patches, each with a checksum. The first is empty, and lies at the end of the file as
/// it was when the journal began.
class Journal {
public:
  static std::string path_for(const std::string &file) { return file + ".journal"; }

  /// The present contents of `file`, up to `end`, must be on disk.
  Journal(const std::string &file, Index end);

  /// Saves for good what `coming` will overwrite, unless an earlier call has.
  void save(const File &file, std::span<const Patch> coming);

  /// Undoes in `file` what the journal beside it lists, and gives the end that the file then has;
  /// or nothing, if there is no journal that suits it.
  static std::optional<Index> undo(const std::string &path, const File &file);

private:
  void append(const Patch &patch);

  File log;
  Index end, written = 0;
  std::set<std::pair<Index, Index>> saved; ///< Offsets and sizes.
};

} // namespace fusion
