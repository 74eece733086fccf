// The folder of `--out`.
#pragma once

#include "io/output.h"

#include <deque>

namespace fusion {

/// Calls are collective.
class Results {
public:
  Results(Domain &domain, Memory &memory, Lanes &lanes, std::string folder, bool overwrite)
      : domain(domain), memory(memory), lanes(lanes), folder(std::move(folder)),
        overwrite(overwrite) {}

  /// Refuses an output that would replace earlier results, before the run has cost anything.
  void declare(Text name, Items<OutputItem> items, Site site);
  /// Earlier files are set aside once all the new ones have been made, until the run ends.
  void open(const Provenance &provenance);
  Output &operator[](int number) { return outputs[number]; }
  /// Ends a run that succeeded, whose files replace the earlier ones for good.
  void close();
  /// Ends a run that failed. Earlier files come back, and its own stay beside them, since the
  /// records that led up to a failure are often what explains it. Gives a note if any came back.
  std::string abandon();

private:
  void require_free(const Output &output) const;
  void create_files(const Provenance &provenance);

  Domain &domain;
  Memory &memory;
  Lanes &lanes;
  std::string folder;
  bool overwrite;
  std::deque<Output> outputs;
  std::vector<std::string> set_aside; ///< The paths that held earlier results; known to rank 0.
};

} // namespace fusion
