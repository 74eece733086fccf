#include "checkpoint/draft.h"

#include "checkpoint/folder.h"
#include "io/checksum.h"
#include "io/relay.h"

#include <fcntl.h>
#include <fmt/format.h>

namespace fusion {
namespace {

/// The disk is set to work after so many bytes, and not left idle until the last.
constexpr Index burst_bytes = 8 << 20;

/// The sum of the values of the ranks before this one.
int sum_before(const Communicator &ranks, int value) {
  int sum = 0;
  MPI_Scan(&value, &sum, 1, MPI_INT, MPI_SUM, ranks.handle());
  return sum - value;
}

Manifest::Span write_piece(const File &file, const Manifest::Piece &piece, const Array &array,
                           const View &source) {
  const Index bytes = bytes_of(array.element);
  Checksum checksum;
  std::vector<std::byte> buffer;
  Index offset = piece.offset, started = offset;
  for (const Box &block : hdf5::blocks_of(array.rank, piece.box, hdf5::piece_bytes / bytes)) {
    buffer.resize(volume(array.rank, block) * bytes);
    copy(array.element, array.rank, block, View(buffer.data(), array.element, array.rank, block),
         source);
    checksum.add(buffer);
    file.write(offset, buffer);
    offset += std::ssize(buffer);
    if (offset - started >= burst_bytes) {
      file.start_sync(started, offset - started);
      started = offset;
    }
  }
  return {piece.node, piece.offset, offset - piece.offset, checksum.value()};
}

} // namespace

Node::Node(const Communicator &all) : ranks(all, all.node()) {
  number = sum_before(all, ranks.is_root());
  relay::tell(ranks, number);
  count = static_cast<int>(all.most(number)) + 1;
}

Draft::Draft(Domain &domain, Node &node, std::filesystem::path given_folder, Manifest given,
             double time, std::vector<const Array *> like)
    : domain(domain), node(node), folder(std::move(given_folder)), path(draft_path(folder)),
      manifest(std::move(given)), time(time), arrays(std::move(like)) {
  for (std::size_t field = 0; field < arrays.size(); ++field)
    if (const Array &array = *arrays[field];
        array.rank > 0 && volume(array.rank, array.owned) > 0 && relay::writes(domain, array))
      std::copy_n(array.owned.dims, array.rank,
                  pieces.emplace_back(FieldPiece{field, {node.number, 0, {}}}).piece.box.dims);

  Communicator &ranks = domain.communicator();
  ranks.on_root([&] {
    explained(failing(), [&] {
      std::filesystem::remove_all(path);
      std::filesystem::create_directory(path);
    });
  });
  std::vector<FieldPiece> of_node = relay::gather(node.ranks, pieces);
  ranks.together([&] {
    if (node.ranks.is_root())
      explained(failing(), [&] { spans = create_node_file(path, node.number, manifest, of_node); });
  });
  relay::tell(node.ranks, of_node);
  const int first = sum_before(node.ranks, static_cast<int>(pieces.size()));
  std::copy_n(of_node.begin() + first, pieces.size(), pieces.begin());
}

std::string Draft::failing() const {
  return fmt::format("cannot write the checkpoint '{}'", checkpoint_path(folder, step()).string());
}

void Draft::write(const std::vector<View> &sources) {
  if (pieces.empty() && !node.ranks.is_root())
    return;
  explained(failing(), [&] {
    File file(path / node_file_name(node.number), O_WRONLY);
    for (const auto &[field, piece] : pieces)
      spans.push_back(write_piece(file, piece, *arrays[field], sources[field]));
    file.sync();
    file.close();
  });
}

void Draft::close(const Provenance &provenance) {
  Communicator &ranks = domain.communicator();
  manifest.spans = relay::gather(ranks, spans);
  for (const auto &[field, piece] : relay::gather(ranks, pieces))
    manifest.fields[field].pieces.push_back(piece);
  ranks.on_root([&] {
    explained(failing(), [&] { create_index(path, manifest, time, domain, arrays, provenance); });
  });
}

void Draft::commit() const {
  explained(failing(), [&] {
    sync_path(path / index_name);
    commit_draft(folder, step());
  });
}

} // namespace fusion
