#include "io/output.h"

#include "comm/packing.h"

#include <fmt/format.h>

namespace fusion {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr Index small_chunk_bytes = 256 << 10, most_waiting_records = 256;
/// A record that comes this many seconds after the last flush makes the file whole on disk again.
constexpr double flush_interval = 5;

void write_box(hid_t dataset, hid_t type, Interval records, int rank, const Box &box,
               const std::byte *data) {
  Interval intervals[max_rank + 1] = {records};
  std::copy_n(box.dims, rank, intervals + 1);
  const hdf5::Selection selection(dataset, std::span(intervals, rank + 1));
  check(H5Dwrite(dataset, type, selection.in_memory, selection.in_file, H5P_DEFAULT, data));
}

/// Shares along the first dimension are runs of the file. Along these axes they interleave.
AxisList interleaved_axes(Domain &domain, const Array &array) {
  AxisList axes;
  for (int dim = 1; dim < array.rank; ++dim)
    if (domain.grid(array.layout).along(array.dims[dim]).parts > 1)
      axes.add(array.dims[dim].axis);
  return axes;
}

std::vector<Box> blocks_of(const Array &array, const Box &box) {
  static_assert(small_chunk_bytes <= hdf5::piece_bytes, "a record that waits is one block");
  return hdf5::blocks_of(array.rank, box, hdf5::piece_bytes / bytes_of(array.element));
}

} // namespace

Output::Output(Domain &domain, Memory &memory, Lanes &lanes, std::string path,
               Items<OutputItem> items, Site site)
    : path(std::move(path)), site(site), domain(domain), memory(memory), lanes(lanes) {
  time_array.element = Element::real;
  step_array.element = Element::integer;
  time_array.layout = step_array.layout = replicated;
  this->items = {{"time", &time_array}, {"step", &step_array}};
  this->items.insert(this->items.end(), items);
}

/// Closing a parallel file is collective, and after a failure the other ranks may never come.
Output::~Output() {
  for (Stream &stream : streams)
    stream.dataset.release();
  file.release();
}

Error Output::failure(const hdf5::Failure &cause) const {
  return Error(fmt::format("cannot write '{}': {}", path, cause.what()));
}

Index Output::records_a_chunk() const {
  Index bytes = 0;
  for (const OutputItem &item : items)
    bytes += volume(item.array->rank, domain.whole(*item.array)) * bytes_of(item.array->element);
  return std::clamp<Index>(small_chunk_bytes / std::max<Index>(bytes, 1), 1, most_waiting_records);
}

void Output::create(const std::string &draft, const Provenance &provenance) const {
  try {
    create_output_file(draft, domain, provenance, items, records_a_chunk());
  } catch (const hdf5::Failure &cause) {
    throw failure(cause);
  }
}

void Output::with_file(const std::function<void()> &action) {
  const auto guarded = [&] {
    try {
      action();
    } catch (const hdf5::Failure &cause) {
      if (parallel)
        throw LoneError(failure(cause));
      throw failure(cause);
    }
  };
  // A file that has failed is not written again.
  is_open = false;
  if (parallel)
    guarded();
  else
    domain.communicator().on_root(guarded);
  is_open = true;
}

void Output::plan(Stream &stream) {
  const Array &array = *stream.array;
  const AxisList split = domain.split_axes(array);
  parallel |= !std::span<const int>(split).empty();
  ProcessGrid &grid = domain.grid(array.layout);
  ProcessGrid *group = grid.group(interleaved_axes(domain, array));
  if (!grid.leads(split))
    return;
  if (group)
    plan_collection(stream, *group);
  else
    stream.blocks = blocks_of(array, array.owned);
}

/// Ranks trade points until each has long runs of the file, which is far faster than MPI-IO's own
/// merging.
void Output::plan_collection(Stream &stream, const ProcessGrid &group) {
  const Array &array = *stream.array;
  Communicator &ranks = group.communicator();
  const Box rows = with(domain.whole(array), 0, array.owned[0]);
  Shares held(ranks.size(), {rows}), wanted(ranks.size());
  for (int member = 0; member < ranks.size(); ++member)
    for (int dim = 1; dim < array.rank; ++dim)
      held[member][0][dim] = intersect(
          rows[dim], domain.slots(array.dims[dim].axis, group.along(array.dims[dim], member)));
  const std::vector<Box> blocks = blocks_of(array, rows);
  for (Index round = 0; round * ranks.size() < std::ssize(blocks); ++round) {
    for (int member = 0; member < ranks.size(); ++member) {
      const Interval own = portion(std::ssize(blocks), ranks.size(), member);
      wanted[member] = {round < own.size() ? blocks[own.begin + round] : Box{}};
    }
    stream.blocks.push_back(wanted[ranks.rank()][0]);
    stream.collectors.push_back(make_unreported_exchange(
        lanes, ranks, plan_redistribution(array.rank, array.element, held, wanted, ranks.rank())));
  }
}

void Output::open() {
  capacity = records_a_chunk();
  streams.resize(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    streams[i].array = items[i].array;
    plan(streams[i]);
  }
  domain.communicator().together([&] {
    for (Stream &stream : streams)
      if (capacity > 1 && !stream.blocks.empty())
        stream.waiting = memory.reserve(capacity * stream.bytes_in(0));
  });
  with_file([this] { open_file(); });
  flushed_at = Context::now();
}

void Output::open_file() {
  const Handle access = hdf5::file_access();
  // Each point is written once, so a cache of chunks would only take memory.
  check(H5Pset_cache(access, 0, 0, 0, 1));
  if (parallel)
    check(H5Pset_fapl_mpio(access, domain.communicator().handle(), MPI_INFO_NULL));
  file = Handle(H5Fopen(path.c_str(), H5F_ACC_RDWR, access));
  for (std::size_t i = 0; i < items.size(); ++i) {
    Stream &stream = streams[i];
    const Array &array = *stream.array;
    stream.dataset = Handle(H5Dopen2(file, items[i].name, H5P_DEFAULT));
    stream.type = hdf5::type_of(array.element);
  }
}

void Output::record(Index step, double time, Items<const Array *> arrays) {
  time_array.origin = &time;
  step_array.origin = &step;
  for (std::size_t i = 0; i < arrays.size(); ++i)
    streams[i + 2].array = arrays.begin()[i];
  for (const Stream &stream : streams)
    if (capacity > 1 && !stream.blocks.empty())
      stream.pack(0, stream.waiting + (recorded - written) * stream.bytes_in(0));
  ++recorded;
  const bool flush = domain.communicator().root_says(Context::now() - flushed_at >= flush_interval);
  if (!flush && recorded - written < capacity)
    return;
  with_file([this, flush] {
    write_records();
    if (flush)
      check(H5Fflush(file, H5F_SCOPE_LOCAL));
  });
  written = recorded;
  if (flush)
    flushed_at = Context::now();
}

void Output::write_records() {
  for (const Stream &stream : streams) {
    const Box whole = domain.whole(*stream.array);
    hsize_t shape[max_rank + 1] = {static_cast<hsize_t>(recorded)};
    std::ranges::transform(whole.dims, shape + 1, &Interval::size);
    check(H5Dset_extent(stream.dataset, shape));
    write_stream(stream, {written, recorded});
  }
}

Index Output::Stream::bytes_in(std::size_t block) const {
  return volume(array->rank, blocks[block]) * bytes_of(array->element);
}

void Output::Stream::pack(std::size_t block, std::byte *buffer) const {
  const View packed(buffer, array->element, array->rank, blocks[block]);
  if (collectors.empty())
    return copy(array->element, array->rank, blocks[block], packed, View(*array));
  collectors[block]->start(packed, View(*array));
  collectors[block]->finish();
}

void Output::write_stream(const Stream &stream, Interval records) {
  for (std::size_t block = 0; block < stream.blocks.size(); ++block) {
    std::byte *buffer = stream.waiting;
    if (capacity == 1) {
      buffer = memory.scratch(stream.bytes_in(block));
      stream.pack(block, buffer);
    }
    if (stream.bytes_in(block) > 0)
      write_box(stream.dataset, stream.type, records, stream.array->rank, stream.blocks[block],
                buffer);
  }
}

void Output::close() {
  if (!is_open)
    return;
  with_file([this] {
    if (written < recorded)
      write_records();
    for (Stream &stream : streams)
      stream.dataset.close();
    file.close();
  });
  is_open = false;
}

} // namespace fusion
