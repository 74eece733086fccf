// A thin layer over HDF5's C interface.
#pragma once

#include "io/file.h"

#include <hdf5.h>
#include <span>
#include <utility>

namespace fusion::hdf5 {

using Failure = FileFailure;

/// Throws what HDF5 says of a call that failed.
[[noreturn]] void fail();

template <class Result>
Result check(Result result) {
  if (result < 0)
    fail();
  return result;
}

/// Owns an identifier.
class Handle {
public:
  Handle() = default;
  explicit Handle(hid_t id) : id(check(id)) {}
  Handle(Handle &&other) noexcept : id(other.release()) {}
  Handle &operator=(Handle &&other) noexcept {
    std::swap(id, other.id);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id; }
  /// Closes it, and unlike the destructor reports a failure.
  void close();
  hid_t release() { return std::exchange(id, H5I_INVALID_HID); }

private:
  hid_t id = H5I_INVALID_HID;
};

/// For a stand-alone program, before MPI starts. It keeps HDF5 from tidying up at `MPI_Finalize`
/// and at exit, where it crashes on a file that could not be closed, as on a full disk.
void start();

/// Also silences HDF5's own messages. Files take no locks, so a running program's can be read.
Handle file_access();

/// The types that h5py reads as `bool`, `int64`, `float64` and `complex128`; or, if
/// `single`, the last two in half the bits.
Handle type_of(Element element, bool single = false);

/// The names of all the datasets in a file.
std::vector<std::string> list_datasets(hid_t file);

Handle make_space(std::span<const hsize_t> shape);
std::vector<hsize_t> shape_of(hid_t dataset);

/// A box of a dataset, and the same points packed in memory.
struct Selection {
  Selection(hid_t dataset, std::span<const Interval> box);

  Handle in_file, in_memory;
};

/// How much of an array goes to or from a file at a time, through the scratch.
constexpr Index piece_bytes = 1 << 20;
/// In a file that is made in one go, whatever is as large as a piece begins at a multiple of this.
constexpr Index alignment = 4096;

/// The shape of the equal blocks, of at most `most_points`, that cover a box in memory order.
std::vector<Index> block_shape(int rank, const Box &box, Index most_points);
/// Those blocks, cut to the box.
std::vector<Box> blocks_of(int rank, const Box &box, Index most_points);

} // namespace fusion::hdf5
