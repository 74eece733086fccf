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
  /// Earlier files are replaced only once all the new ones have been made.
  void open(const Provenance &provenance);
  Output &operator[](int number) { return outputs[number]; }
  void close();

private:
  void require_free(const Output &output) const;
  void create_files(const Provenance &provenance) const;

  Domain &domain;
  Memory &memory;
  Lanes &lanes;
  std::string folder;
  bool overwrite;
  std::deque<Output> outputs;
};

} // namespace fusion
