// Opens the files that `read` takes: anyone's HDF5, and our own outputs and checkpoints. Each call
// concerns one rank, and throws `hdf5::Failure` there.
#pragma once

#include "io/hdf5.h"
#include "io/table.h"

#include <optional>

namespace fusion::input {

enum class Origin : std::uint8_t { foreign, output, checkpoint };

struct File {
  /// Refuses a format that is newer than this release.
  explicit File(const std::string &path);

  hdf5::Handle id;
  Origin origin = Origin::foreign;
};

/// One rank calls this, once a run for each path. A checkpoint's folder stands for its index.
Edition look_at(const std::string &path);

/// An attribute of one number, if the object has it.
std::optional<double> number_attribute(hid_t object, Text name);

} // namespace fusion::input
