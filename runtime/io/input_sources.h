// The sources of a virtual dataset. HDF5 gives zeros, and no error, for one that it cannot open.
#pragma once

#include "io/hdf5.h"

namespace fusion::input {

class Sources {
public:
  Sources() = default;
  /// An ordinary dataset has none. With `beside`, a relative name counts only from the folder of
  /// the dataset's file, though HDF5 would go on to try the working folder.
  Sources(hid_t dataset, bool beside, int depth = 0);

  /// Throws `hdf5::Failure` unless each source that has a part of the box can be read. Call it
  /// after reading the box, since a file may vanish at any time before HDF5 has opened it.
  void require(std::span<const Interval> box);
  void require_all() { require({}); }

private:
  struct Source {
    std::string file, dataset;
    std::vector<Interval> bounds; ///< In the virtual dataset; none if they are unlimited.
    std::vector<Interval> taken;  ///< The same in the source; none too if it is taken whole.
  };

  std::string find(const Source &source) const;
  void require(const Source &source) const;

  std::string path;
  bool beside = false;
  int depth = 0;
  std::vector<Source> unchecked;
};

} // namespace fusion::input
