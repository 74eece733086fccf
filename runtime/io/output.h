// One output file, and the records on their way to it.
#pragma once

#include "comm/lanes.h"
#include "comm/redistribution.h"
#include "io/hdf5.h"
#include "io/output_format.h"

namespace fusion {

/// All ranks write through MPI-IO if any item is split; otherwise rank 0 writes alone. Small
/// records wait in memory, and go a chunk at a time. Calls are collective, but for `create`.
class Output {
public:
  Output(Domain &domain, Memory &memory, Lanes &lanes, std::string path, Items<OutputItem> items,
         Site site);
  Output(const Output &) = delete;
  Output &operator=(const Output &) = delete;
  ~Output();

  /// Makes a file of no records at `draft`, which the caller moves to `path`.
  void create(const std::string &draft, const Provenance &provenance) const;
  void open();
  void record(Index step, double time, Items<const Array *> arrays);
  /// Writes what still waits. Without this call the file is abandoned.
  void close();

  const std::string path;
  const Site site;

private:
  struct Stream {
    Index bytes_in(std::size_t block) const;
    /// Collective over the ranks that have collectors in common.
    void pack(std::size_t block, std::byte *buffer) const;

    const Array *array;      ///< That of the latest record.
    std::vector<Box> blocks; ///< The pieces of a record that this rank writes. Some may be empty.
    /// Where shares interleave in the file: for each block, what brings its points here.
    std::vector<std::unique_ptr<Exchange>> collectors;
    std::byte *waiting = nullptr; ///< Small records, packed.
    hdf5::Handle dataset, type;
  };

  Error failure(const hdf5::Failure &cause) const;
  Index records_a_chunk() const;
  /// Runs an action on the ranks that have the file open.
  void with_file(const std::function<void()> &action);
  void plan(Stream &stream);
  void plan_collection(Stream &stream, const ProcessGrid &group);
  void open_file();
  void write_records();
  void write_stream(const Stream &stream, Interval records);

  Domain &domain;
  Memory &memory;
  Lanes &lanes;
  Array time_array{}, step_array{};
  std::vector<OutputItem> items;
  std::vector<Stream> streams;
  hdf5::Handle file;
  bool parallel = false, is_open = false;
  Index capacity = 1; ///< How many records may wait.
  Index recorded = 0, written = 0;
  double flushed_at = 0;
};

} // namespace fusion
