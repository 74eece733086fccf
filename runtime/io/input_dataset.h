// A dataset that `read` takes, or one record of it. Each call concerns one rank, and throws
// `hdf5::Failure` there.
#pragma once

#include "io/input_file.h"
#include "io/input_sources.h"

namespace fusion::input {

/// A dimension scale. Only ours have a kind, and those of early releases do not.
struct Scale {
  std::string name;
  std::vector<double> points; ///< Strictly rising.
  bool falls = false;         ///< The file has them the other way round.
  bool has_ints = false;
  bool may_be_strided = false;
  std::optional<AxisKind> kind = {};
  double period = 0; ///< 0 if it has none.
};

class Dataset {
public:
  /// Refuses one that holds a wider type than `element`.
  Dataset(const Edition &edition, const std::string &name, Element element);

  /// Leaves out the dimension of the records. With no number given, it takes the last.
  void choose_record(std::optional<Index> record);
  /// Whether its first dimension is that of an output's records.
  bool has_records() const { return is_item && !record; }
  /// Whether it is one state of an earlier run, whose scales say where its points lie.
  bool is_state() const { return record || file.origin == Origin::checkpoint; }

  int rank() const { return static_cast<int>(shape.size()); }
  std::vector<std::string> scale_names(int dim) const;
  /// One of `scale_names`.
  Scale scale(int dim, const std::string &name) const;

  /// Packs a box, as values of `element`.
  void read(std::span<const Interval> box, std::byte *values);
  /// Checks every source of a virtual dataset, and not only those that this rank reads.
  void require_sources() { Sources(id, file.origin == Origin::checkpoint).require_all(); }

  const Element element;
  std::vector<Index> shape;

private:
  File file;
  hdf5::Handle id;
  Element stored;
  Sources sources;
  bool is_item = false;
  std::optional<Index> record;
};

/// `(3, 2)`
std::string show_shape(const std::vector<Index> &shape);

} // namespace fusion::input
