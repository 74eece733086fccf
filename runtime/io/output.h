// One output file, and the records on their way to it.
#pragma once

#include "io/stream.h"

namespace fusion {

/// Where an output stood at a checkpoint.
struct OutputMark {
  Index step;
  /// Its records, but for one at `step` that may have been made only because the run ended there.
  Index records;
};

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
  /// Checks that the file can go on from a checkpoint, and gives how many of the records that it
  /// should have are missing. Later records stay in it until `record` or `settle`.
  Index resume(OutputMark mark, const Provenance &provenance);
  /// Says that nothing more will be recorded at the step of the checkpoint that it goes on from.
  void settle();

  void record(Index step, double time, Items<const Array *> arrays);
  /// Writes what waits, and shows it to readers.
  void publish();
  /// For any thread of rank 0, between two calls of `publish`. Makes what has been published
  /// durable.
  void secure();
  OutputMark mark(Index step, bool ends) const;
  /// Without this call the file stays as it was last published.
  void close();

  const std::string name, path;

private:
  /// What a restart has found in the file.
  struct Seam {
    Index step, kept;
    bool has_step; ///< The last record that is kept is of this step.
    bool may_have; ///< The next one is, and stays if the run records this step again.
  };

  void write(const std::function<void()> &action);
  void cut(Index records);
  void flush();

  Domain &domain;
  Memory &memory;
  Lanes &lanes;
  Array time_array{}, step_array{};
  std::vector<StoredItem> items;
  std::vector<std::unique_ptr<Stream>> streams;
  std::optional<hdf5::WrittenFile> file;
  std::vector<Destination> destinations;
  std::optional<Seam> seam;
  std::optional<Provenance> revision;
  bool is_open = false, is_torn = false;
  Index recorded = 0, published = 0;
  std::optional<Index> last_step;
};

} // namespace fusion
