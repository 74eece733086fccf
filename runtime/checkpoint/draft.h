// A checkpoint on its way to disk.
#pragma once

#include "checkpoint/blow_up.h"
#include "checkpoint/spool.h"
#include "core/strided.h"
#include "io/checkpoint_format.h"

namespace fusion {

/// The ranks of this one's node, which share a file.
struct Node {
  /// Collective.
  explicit Node(const Communicator &all);

  Communicator ranks;
  int number = 0, count = 0;
};

/// The calls come in this order. `write` and `commit` use neither MPI nor HDF5, so they may run on
/// another thread while stepping goes on; the others are collective.
class Draft {
public:
  /// Makes the nodes' files. `arrays` are like the manifest's fields.
  Draft(Domain &domain, Node &node, std::filesystem::path folder, Manifest manifest, double time,
        std::vector<const Array *> arrays);

  /// Writes and syncs this rank's pieces, from a view of each array.
  void write(const std::vector<View> &sources);
  /// Makes the index, or throws an error at `site` if a field has been found to have blown up.
  void close(const Provenance &provenance, Site site);
  /// For rank 0. From here on it counts as a checkpoint.
  void commit() const;

  Index step() const { return manifest.step; }

private:
  std::string failing() const;
  void write_piece(Spool &spool, const FieldPiece &own, const View &source);
  void require_finite(Site site);

  Domain &domain;
  Node &node;
  std::filesystem::path folder, path;
  Manifest manifest;
  double time;
  std::vector<const Array *> arrays;
  std::vector<FieldPiece> pieces;
  std::vector<Manifest::Span> spans;
  std::vector<BlowUp> blow_ups;
};

} // namespace fusion
