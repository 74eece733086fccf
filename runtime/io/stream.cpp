#include "io/stream.h"

#include "comm/packing.h"
#include "comm/redistribution.h"
#include "io/relay.h"

#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <zlib.h>

namespace fusion {
namespace {

using hdf5::check;

void write_box(hid_t dataset, const StoredItem &item, Interval records, const Box &box,
               const std::byte *data) {
  Interval intervals[max_rank + 1] = {records};
  std::copy_n(box.dims, item.rank, intervals + 1);
  const hdf5::Selection selection(dataset, std::span(intervals, item.rank + 1));
  check(H5Dwrite(dataset, item.type(), selection.in_memory, selection.in_file, H5P_DEFAULT, data));
}

/// Turns packed points into what the file stores, in place.
std::span<std::byte> narrow(const StoredItem &item, std::byte *data, Index points) {
  const Index bytes = points * item.point_bytes();
  for (Index offset = 0; item.single && offset < bytes; offset += sizeof(float)) {
    double wide = 0;
    std::memcpy(&wide, data + 2 * offset, sizeof wide);
    const auto value = static_cast<float>(wide);
    std::memcpy(data + offset, &value, sizeof value);
  }
  return {data, data + bytes};
}

/// The stored points that this rank writes, of an item that has axes.
Box share_of(Domain &domain, const StoredItem &item) {
  return relay::writes(domain, *item.array) ? item.thinned(item.array->owned) : Box{};
}

class BatchedStream final : public Stream {
public:
  BatchedStream(Domain &domain, Memory &memory, const StoredItem &item)
      : item(item), element(item.array->element), ranks(domain.communicator()),
        is_split(!std::span<const int>(domain.split_axes(*item.array)).empty()),
        own(share_of(domain, item)),
        own_bytes(relay::writes(domain, *item.array) ? bytes_in(own) : 0), capacity(item.batch()) {
    if (is_split)
      shares = relay::gather(ranks, std::vector{own});
    ranks.together([&] {
      if (own_bytes > 0)
        waiting = memory.reserve(capacity * own_bytes);
      if (ranks.is_root())
        whole = is_split ? memory.reserve(capacity * bytes_in(item.whole)) : waiting;
    });
  }

  void add(const Destination &to, Index number, const Array &array) override {
    if (waiting)
      copy(element, item.rank, own, record_in(waiting, count, own), item.view_of(array));
    if (++count == capacity)
      flush(to, number + 1);
  }

  void flush(const Destination &to, Index end) override {
    if (count > 0 && is_split)
      gather();
    if (count > 0 && ranks.is_root()) {
      set_records(to.dataset, end);
      write_box(to.dataset, item, {end - count, end}, item.whole,
                narrow(item, whole, count * volume(item.rank, item.whole)).data());
    }
    count = 0;
  }

private:
  Index bytes_in(const Box &box) const { return volume(item.rank, box) * bytes_of(element); }

  View record_in(std::byte *batch, Index record, const Box &box) const {
    return {batch + record * bytes_in(box), element, item.rank, box};
  }

  void gather() {
    relay::funnel(ranks, {waiting, waiting + count * own_bytes},
                  [&](int rank, std::span<std::byte> batch) {
                    for (Index record = 0; record < count; ++record)
                      copy(element, item.rank, shares[rank], record_in(whole, record, item.whole),
                           record_in(batch.data(), record, shares[rank]));
                  });
  }

  const StoredItem &item;
  Element element;
  Communicator &ranks;
  bool is_split;
  Box own;
  std::vector<Box> shares; ///< Known to rank 0.
  Index own_bytes, capacity, count = 0;
  std::byte *waiting = nullptr, *whole = nullptr;
};

/// Brings blocks of an item to this rank, one in each round.
class Collection {
public:
  /// This rank holds the blocks already.
  void keep(std::vector<Box> own) { blocks = std::move(own); }

  /// Deals `all` out to `ranks`, of which this one holds the points `held`.
  void deal(Lanes &lanes, Communicator &ranks, const StoredItem &item, const Box &held,
            const std::vector<Box> &all) {
    Shares sources, targets(ranks.size());
    for (const Box &box : relay::share(ranks, held))
      sources.push_back({box});
    for (Index round = 0; round * ranks.size() < std::ssize(all); ++round) {
      for (int rank = 0; rank < ranks.size(); ++rank) {
        const Interval own = portion(std::ssize(all), ranks.size(), rank);
        targets[rank] = {round < own.size() ? all[own.begin + round] : Box{}};
      }
      blocks.push_back(targets[ranks.rank()][0]);
      exchanges.push_back(make_unreported_exchange(
          lanes, ranks,
          plan_redistribution(item.rank, item.array->element, sources, targets, ranks.rank())));
    }
  }

  /// Gives a round's block as the file stores it, in the scratch.
  std::span<std::byte> fetch(std::size_t round, const StoredItem &item, const Array &array,
                             Memory &memory) const {
    const Index points = volume(item.rank, blocks[round]);
    std::byte *buffer = memory.scratch(points * bytes_of(array.element));
    const View packed(buffer, array.element, item.rank, blocks[round]);
    if (exchanges.empty()) {
      copy(array.element, item.rank, blocks[round], packed, item.view_of(array));
    } else {
      exchanges[round]->start(packed, item.view_of(array));
      exchanges[round]->finish();
    }
    return narrow(item, buffer, points);
  }

  std::vector<Box> blocks; ///< Some may be empty.

private:
  std::vector<std::unique_ptr<Exchange>> exchanges;
};

/// The number of a box's first point in the order of the file.
Index position_of(const StoredItem &item, const Box &box) {
  Index position = 0;
  for (int dim = 0; dim < item.rank; ++dim)
    position = position * item.whole[dim].size() + box[dim].begin;
  return position;
}

/// Blocks and chunks are both runs of a record's points.
class DirectStream final : public Stream {
public:
  DirectStream(Domain &domain, Memory &memory, Lanes &lanes, const StoredItem &item)
      : item(item), ranks(domain.communicator()), memory(memory), chunks(item.chunk_boxes()) {
    for (const Box &chunk : chunks)
      starts.push_back(position_of(item, chunk) * item.point_bytes());
    starts.push_back(item.record_bytes());

    const Array &array = *item.array;
    ProcessGrid &grid = domain.grid(array.layout);
    // Shares along the first dimension are runs of the file. Along the others they interleave, and
    // ranks trade points until each has long runs. In a mosaic they may do so along any.
    const AxisList split = domain.split_axes(array);
    const bool is_tiled = grid.is_tiled(split);
    AxisList interleaved;
    for (int dim = is_tiled ? 0 : 1; dim < array.rank; ++dim)
      if (grid.along(array.dims[dim]).parts > 1)
        interleaved.add(array.dims[dim].axis);
    ProcessGrid *group = grid.group(interleaved);
    if (is_tiled ? grid.first_of_group(split, ranks.rank()) != 0 : !relay::writes(domain, array))
      return;
    const Box own = share_of(domain, item);
    std::vector<Box> blocks =
        hdf5::blocks_of(item.rank, is_tiled ? item.whole : with(item.whole, 0, own[0]),
                        hdf5::piece_bytes / bytes_of(array.element));
    if (group)
      collection.deal(lanes, group->communicator(), item, own, blocks);
    else
      collection.keep(std::move(blocks));
  }

  void add(const Destination &to, Index number, const Array &array) override {
    std::vector<Index> addresses(chunks.size());
    if (ranks.is_root())
      set_aside(to, number, addresses);
    relay::tell_bytes(ranks, std::as_writable_bytes(std::span(addresses)));
    // A rank that fails must still take its part in the rounds.
    std::exception_ptr failure;
    std::optional<File> file;
    const auto attempt = [&](const auto &action) {
      try {
        if (!failure)
          explained(fmt::format("cannot write '{}'", to.path), action);
      } catch (const Error &) {
        failure = std::current_exception();
      }
    };
    // A network's file system shows other nodes what is written when the file is closed.
    if (!collection.blocks.empty())
      attempt([&] { file.emplace(to.path, O_WRONLY); });
    for (std::size_t round = 0; round < collection.blocks.size(); ++round) {
      const std::span<std::byte> data = collection.fetch(round, item, array, memory);
      attempt([&] { write(*file, addresses, collection.blocks[round], data); });
    }
    if (file)
      attempt([&] { file->close(); });
    ranks.together([&] {
      if (failure)
        std::rethrow_exception(failure);
    });
  }

private:
  void set_aside(const Destination &to, Index number, std::vector<Index> &addresses) const {
    set_records(to.dataset, number + 1);
    for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
      Box corner = chunks[chunk];
      for (Interval &interval : corner.dims)
        interval.end = interval.begin + 1;
      constexpr std::byte nothing[sizeof(Complex)] = {};
      addresses[chunk] = to.file->bytes.locate(
          [&] { write_box(to.dataset, item, {number, number + 1}, corner, nothing); });
    }
  }

  void write(const File &file, const std::vector<Index> &addresses, const Box &block,
             std::span<const std::byte> data) const {
    for (Index offset = position_of(item, block) * item.point_bytes(); !data.empty();) {
      const auto chunk = std::ranges::upper_bound(starts, offset) - starts.begin() - 1;
      const Index bytes = std::min(std::ssize(data), starts[chunk + 1] - offset);
      file.write(addresses[chunk] + offset - starts[chunk], data.first(bytes));
      offset += bytes;
      data = data.subspan(bytes);
    }
  }

  const StoredItem &item;
  Communicator &ranks;
  Memory &memory;
  std::vector<Box> chunks;
  std::vector<Index> starts; ///< Where each chunk begins in a record, in bytes, and its end.
  Collection collection;
};

class CompressedStream final : public Stream {
public:
  CompressedStream(Domain &domain, Memory &memory, Lanes &lanes, const StoredItem &item)
      : item(item), ranks(domain.communicator()), memory(memory), chunks(item.chunk_boxes()) {
    if (ranks.size() == 1)
      collection.keep(chunks);
    else
      collection.deal(lanes, ranks, item, share_of(domain, item), chunks);
  }

  void add(const Destination &to, Index number, const Array &array) override {
    if (ranks.is_root())
      set_records(to.dataset, number + 1);
    for (std::size_t round = 0; round < collection.blocks.size(); ++round) {
      const std::span<std::byte> data = collection.fetch(round, item, array, memory);
      relay::funnel(ranks, compressed(data), [&](int rank, std::span<std::byte> packed) {
        const Box &chunk = chunks[portion(std::ssize(chunks), ranks.size(), rank).begin + round];
        hsize_t corner[max_rank + 1] = {static_cast<hsize_t>(number)};
        std::ranges::transform(chunk.dims, corner + 1, &Interval::begin);
        check(H5Dwrite_chunk(to.dataset, H5P_DEFAULT, 0, corner, packed.size(), packed.data()));
      });
    }
  }

private:
  /// What HDF5's shuffle and deflate filters make of a chunk. One at an edge is padded.
  std::vector<std::byte> compressed(std::span<const std::byte> data) const {
    if (data.empty())
      return {};
    const Index width = item.point_bytes(), points = volume(item.rank, chunks.front());
    std::vector<Bytef> shuffled(points * width);
    for (Index place = 0; place < width; ++place)
      for (Index point = 0; point < std::ssize(data) / width; ++point)
        shuffled[place * points + point] = static_cast<Bytef>(data[point * width + place]);
    uLongf size = compressBound(shuffled.size());
    std::vector<std::byte> packed(size);
    if (compress2(reinterpret_cast<Bytef *>(packed.data()), &size, shuffled.data(), shuffled.size(),
                  compression_level) != Z_OK)
      throw std::bad_alloc();
    packed.resize(size);
    return packed;
  }

  const StoredItem &item;
  Communicator &ranks;
  Memory &memory;
  std::vector<Box> chunks;
  Collection collection;
};

} // namespace

std::unique_ptr<Stream> make_stream(Domain &domain, Memory &memory, Lanes &lanes,
                                    const StoredItem &item) {
  if (item.is_small())
    return std::make_unique<BatchedStream>(domain, memory, item);
  if (item.compressed)
    return std::make_unique<CompressedStream>(domain, memory, lanes, item);
  return std::make_unique<DirectStream>(domain, memory, lanes, item);
}

} // namespace fusion
