#include "io/saved_state.h"

#include "core/strided.h"
#include "io/checkpoint_folder.h"
#include "io/checkpoint_format.h"
#include "io/relay.h"

#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>

namespace fusion {
namespace {

/// As `Communicator::together`, for a `FileFailure` too.
void share_failure(Communicator &ranks, const std::function<void()> &action) {
  constexpr int of_a_file = -1;
  try {
    ranks.together([&] {
      try {
        action();
      } catch (const FileFailure &failure) {
        throw Error::from_line(failure.what(), of_a_file);
      }
    });
  } catch (const Error &error) {
    if (error.status == of_a_file)
      throw FileFailure(error.what());
    throw;
  }
}

} // namespace

SavedState SavedState::open(const std::filesystem::path &path, Communicator &ranks) {
  std::string text;
  share_failure(ranks, [&] { text = ranks.is_root() ? read_index(path) : ""; });
  relay::tell(ranks, text);
  SavedState saved = {path, parse_manifest(text)};
  share_failure(ranks, [&] { verify_nodes(path, saved.manifest, ranks.rank(), ranks.size()); });
  return saved;
}

std::optional<SavedState> SavedState::newest(const std::filesystem::path &folder,
                                             Communicator &ranks) {
  std::vector<Index> steps, damaged;
  bool has_any = false;
  ranks.on_root([&] {
    explained(fmt::format("cannot read '{}'", folder.string()), [&] {
      steps = checkpoint_steps(folder);
      has_any = has_checkpoints(folder);
    });
  });
  relay::tell(ranks, steps);
  for (const Index step : steps) {
    const std::filesystem::path path = checkpoint_path(folder, step);
    try {
      SavedState saved = open(path, ranks);
      if (saved.manifest.step != step)
        throw FileFailure(fmt::format("it holds step {}", saved.manifest.step));
      saved.passed_over = damaged;
      return saved;
    } catch (const FileFailure &cause) {
      if (ranks.is_root())
        fmt::print(stderr, "warning: the checkpoint '{}' is damaged: {}\n", path.string(),
                   cause.what());
      damaged.push_back(step);
    }
  }
  if (ranks.root_says(has_any))
    throw Error(fmt::format("no checkpoint in '{}' is whole; to start afresh, give --overwrite "
                            "instead of --restart",
                            folder.string()));
  return std::nullopt;
}

void SavedState::read(const Manifest::Field &field, Array &array, Memory &memory) const {
  const Index bytes = bytes_of(array.element);
  if (array.rank == 0)
    std::memcpy(array.origin, field.words.data(), bytes);
  for (const Manifest::Piece &piece : field.pieces) {
    Box wanted = piece.box;
    for (int dim = 0; dim < array.rank; ++dim)
      wanted[dim] = intersect(wanted[dim], array.owned[dim]);
    if (volume(array.rank, wanted) == 0)
      continue;
    const File file(path / node_file_name(piece.node), O_RDONLY);
    Index offset = piece.offset;
    for (const Box &block : hdf5::blocks_of(array.rank, piece.box, hdf5::piece_bytes / bytes)) {
      const Index size = volume(array.rank, block) * bytes;
      Box part = block;
      for (int dim = 0; dim < array.rank; ++dim)
        part[dim] = intersect(part[dim], wanted[dim]);
      if (volume(array.rank, part) > 0) {
        std::byte *buffer = memory.scratch(size);
        file.read(offset, {buffer, buffer + size});
        copy(array.element, array.rank, part, View(array),
             View(buffer, array.element, array.rank, block));
      }
      offset += size;
    }
  }
}

} // namespace fusion
