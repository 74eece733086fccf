// An HDF5 file that one rank writes, through an `OrderedFile`.
#pragma once

#include "io/hdf5.h"
#include "io/ordered_file.h"

namespace fusion::hdf5 {

class WrittenFile {
public:
  WrittenFile(const std::string &path, OrderedFile::Use use);

  operator hid_t() const { return file; }
  /// Shows readers all that has been written.
  void publish();
  /// Nothing in the file may still be open. Without this call it stays as it was last published.
  void close();

  OrderedFile bytes;

private:
  Handle file;
};

} // namespace fusion::hdf5
