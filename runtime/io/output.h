// One output file, and the records on their way to it.
#pragma once

#include "io/stream.h"

namespace fusion {

/// Only rank 0 opens the file as HDF5. Calls are collective, but for those that say otherwise.
class Output {
public:
  Output(Domain &domain, Memory &memory, Lanes &lanes, std::string name, std::string path,
         Items<OutputItem> items, Storage storage);
  Output(const Output &) = delete;
  Output &operator=(const Output &) = delete;

  /// For rank 0. Makes a file of no records at `draft`, which the caller moves to `path`.
  void create(const std::string &draft, const Provenance &provenance) const;
  void open();
  /// Checks that more records can be appended to an existing file. Gives the steps of those that it
  /// has.
  std::vector<Index> examine();
  /// Opens that file, cut to so many records. If the last is of `step`, the run will make that
  /// again, which is then skipped.
  void resume(Index records, std::optional<Index> step, const Provenance &provenance);

  void record(Index step, double time, Items<const Array *> arrays);
  /// Writes what waits, and shows it to readers.
  void publish();
  /// For any thread of rank 0, between two calls of `publish`. Makes what has been published
  /// durable.
  void secure();
  Index records() const { return recorded; }
  /// Without this call the file stays as it was last published.
  void close();

  const std::string name, path;

private:
  void write(const std::function<void()> &action);
  void flush();

  Domain &domain;
  Memory &memory;
  Lanes &lanes;
  Array time_array{}, step_array{};
  std::vector<StoredItem> items;
  std::vector<std::unique_ptr<Stream>> streams;
  std::optional<hdf5::WrittenFile> file;
  std::vector<Destination> destinations;
  bool is_open = false, is_torn = false;
  Index recorded = 0, published = 0;
  std::optional<Index> repeated_step;
};

} // namespace fusion
