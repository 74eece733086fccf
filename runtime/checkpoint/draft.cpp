#include "checkpoint/draft.h"

#include "core/text.h"
#include "io/checkpoint_folder.h"
#include "io/checksum.h"
#include "io/relay.h"

#include <cmath>
#include <fmt/format.h>

namespace fusion {
namespace {

/// The sum of the values of the ranks before this one.
int sum_before(const Communicator &ranks, int value) {
  int sum = 0;
  MPI_Scan(&value, &sum, 1, MPI_INT, MPI_SUM, ranks.handle());
  return sum - value;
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

void Draft::write_piece(Spool &spool, const FieldPiece &own, const View &source) {
  const Array &array = *arrays[own.field];
  const Manifest::Piece &piece = own.piece;
  const Index bytes = bytes_of(array.element), total = volume(array.rank, piece.box) * bytes;
  Checksum checksum;
  spool.begin(piece.offset, total);
  for (const Box &block : hdf5::blocks_of(array.rank, piece.box, hdf5::piece_bytes / bytes)) {
    const std::span<std::byte> room = spool.next(volume(array.rank, block) * bytes);
    copy(array.element, array.rank, block, View(room.data(), array.element, array.rank, block),
         source);
    if (const std::optional<BlowUp> found = BlowUp::find(own.field, array, block, room))
      return blow_ups.push_back(*found);
    checksum.add(room);
  }
  spans.push_back({piece.node, piece.offset, total, checksum.value()});
}

void Draft::write(const std::vector<View> &sources) {
  if (pieces.empty() && !node.ranks.is_root())
    return;
  explained(failing(), [&] {
    Index total = 0;
    for (const auto &[field, piece] : pieces)
      total += volume(arrays[field]->rank, piece.box) * bytes_of(arrays[field]->element);
    Spool spool(path / node_file_name(node.number), total);
    for (const FieldPiece &piece : pieces)
      if (blow_ups.empty())
        write_piece(spool, piece, sources[piece.field]);
    spool.close();
  });
}

void Draft::require_finite(Site site) {
  blow_ups = relay::gather(domain.communicator(), blow_ups);
  domain.communicator().on_root([&] {
    for (std::size_t number = 0; number < arrays.size(); ++number)
      if (const Manifest::Field &field = manifest.fields[number]; !is_clock(field.name))
        if (const auto found =
                BlowUp::find(number, *arrays[number], {}, std::as_bytes(std::span(field.words))))
          blow_ups.push_back(*found);
    if (blow_ups.empty() && std::isfinite(time))
      return;
    std::string what = "'t' is " + show(time);
    if (!blow_ups.empty()) {
      const BlowUp first = std::ranges::min(
          blow_ups, {}, [](const BlowUp &one) { return std::pair(one.field, one.point); });
      what = fmt::format("field '{}' is {}", manifest.fields[first.field].name,
                         first.describe(domain, *arrays[first.field]));
    }
    throw Error(fmt::format("the run has blown up: {} at step {} (t = {:.6g})", what, step(), time),
                site);
  });
}

void Draft::close(const Provenance &provenance, Site site) {
  require_finite(site);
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
