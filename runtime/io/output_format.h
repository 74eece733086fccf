// The structure of an output file, which one rank makes before any record is written.
#pragma once

#include "core/strided.h"
#include "io/description.h"

namespace fusion {

/// Rises whenever a reader of older files could misread a new one.
constexpr Index output_format_version = 1;
/// The low bits of reals are noise, so a higher level of deflate gains little for much time.
constexpr int compression_level = 1;

/// One item as its file stores it. Its points are numbered after thinning.
struct StoredItem {
  StoredItem(const Domain &domain, const OutputItem &item, Storage storage);

  /// The stored points among some of the array's.
  Box thinned(const Box &box) const;
  /// An array like the item's, addressed by the stored points.
  View view_of(const Array &source) const;
  Index point_bytes() const { return bytes_of(array->element) / (single ? 2 : 1); }
  Index record_bytes() const { return volume(rank, whole) * point_bytes(); }
  /// Whether records wait in memory, for one rank to write several at once.
  bool is_small() const;
  /// How many records of a small item are written at once.
  Index batch() const;
  hdf5::Handle type() const;
  /// The shape of a chunk, whose first dimension counts records.
  std::vector<hsize_t> chunk() const;
  /// The parts of a record that lie in different chunks.
  std::vector<Box> chunk_boxes() const;

  Text name;
  const Array *array;
  int rank;
  Index stride;
  bool single, compressed;
  Box whole;

private:
  Index chunk_points() const;
};

/// Makes a file with its scales, its attributes and, for each item, a dataset of no records. The
/// first two items are `time` and `step`.
void create_output_file(const std::string &path, const Domain &domain, const Provenance &provenance,
                        std::span<const StoredItem> items);

/// The steps of the records in an existing file. It throws unless more of `items` can be appended.
std::vector<Index> recorded_steps(const std::string &path, const Domain &domain,
                                  std::span<const StoredItem> items);

/// Gives a dataset of records another length.
void set_records(hid_t dataset, Index records);

} // namespace fusion
