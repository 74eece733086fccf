// Room on a node's own storage for one copy of a rank's state.
#pragma once

#include "io/file.h"

namespace fusion {

/// A file with no name, so that nothing is left behind however the job ends. It is mapped and paged
/// in once, which makes each checkpoint a plain copy in memory. Each call concerns one rank.
class Stage {
public:
  Stage(std::filesystem::path folder, Index bytes);
  Stage(const Stage &) = delete;
  Stage &operator=(const Stage &) = delete;
  ~Stage();

  std::byte *data() const { return start; }
  /// Throws an error if its folder has gone.
  void require_folder() const;

private:
  std::filesystem::path folder;
  Index bytes;
  std::byte *start = nullptr;
};

} // namespace fusion
