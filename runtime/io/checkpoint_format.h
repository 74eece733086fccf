// The files of a checkpoint: one for each node, and an index that joins them into whole arrays.
// Each call concerns one rank, and throws `FileFailure`.
#pragma once

#include "io/checkpoint_manifest.h"
#include "io/description.h"

namespace fusion {

constexpr Text index_name = "index.h5";
std::string node_file_name(int node);

/// A piece, and the number of its field in the manifest.
struct FieldPiece {
  std::size_t field;
  Manifest::Piece piece;
};

/// Makes a node's file with room for its pieces, and sets their offsets. Gives the spans of the
/// rest.
std::vector<Manifest::Span> create_node_file(const std::filesystem::path &folder, int node,
                                             const Manifest &manifest,
                                             std::span<FieldPiece> pieces);

/// `arrays` are like the manifest's fields, but for the clock's `t` and `step`, which come last.
void create_index(const std::filesystem::path &folder, const Manifest &manifest, double time,
                  const Domain &domain, std::span<const Array *const> arrays,
                  const Provenance &provenance);

/// The text of the manifest, once the index has been found undamaged. A checkpoint of a later
/// release is an `Error`.
std::string read_index(const std::filesystem::path &folder);

/// Checks every `parts`th span of the nodes' files, from number `part`.
void verify_nodes(const std::filesystem::path &folder, const Manifest &manifest, int part,
                  int parts);

} // namespace fusion
