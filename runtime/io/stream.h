// The ways by which the records of one item get from the ranks to their file.
#pragma once

#include "comm/lanes.h"
#include "io/driver.h"
#include "io/output_format.h"

namespace fusion {

/// An item's dataset, which only rank 0 has open.
struct Destination {
  const std::string &path;
  hdf5::WrittenFile *file;
  hdf5::Handle dataset;
};

/// Calls are collective. What fails on rank 0 may not show until the file is published.
class Stream {
public:
  virtual ~Stream() = default;

  /// Takes the record of this number from an array like the item's.
  virtual void add(const Destination &to, Index number, const Array &array) = 0;
  /// Writes the records that wait in memory, the last of which is `count - 1`.
  virtual void flush(const Destination & /*to*/, Index /*count*/) {}
};

/// Small records wait on the ranks that hold them, and rank 0 writes a batch at a time. All ranks
/// write the parts of a large record at once, to places that rank 0 has had HDF5 set aside; or they
/// compress its chunks, and rank 0 writes those.
std::unique_ptr<Stream> make_stream(Domain &domain, Memory &memory, Lanes &lanes,
                                    const StoredItem &item);

} // namespace fusion
