// What outputs and checkpoints say of themselves: the run that made them, and their coordinates.
#pragma once

#include "comm/domain.h"
#include "core/params.h"
#include "io/hdf5.h"

#include <set>

namespace fusion {

struct Provenance {
  const Program &program;
  const Params &params;
  /// A line for each restart that changed the params or the spec.
  std::string changes = {};
};

void write_provenance(hid_t file, const Provenance &provenance);

/// The word by which a spec declares such an axis.
Text kind_name(AxisKind kind);

/// The coordinates along one dimension of a stored array.
struct Scale {
  Scale(const Domain &domain, const Array &array, int dim, Index stride = 1);

  const Axis *axis;
  std::string name;
  std::vector<double> coordinates;
};

/// Whether two coordinates differ by no more than the rounding of another machine could explain.
bool same_coordinate(double a, double b, double extent);

/// Makes each scale of a file once, and attaches it.
class Scales {
public:
  /// A scale whose name is `taken` by an array goes under another, and keeps its label.
  explicit Scales(hid_t file, std::set<std::string> taken = {})
      : file(file), taken(std::move(taken)) {}

  void attach(hid_t dataset, int dim, const Scale &scale);
  static void attach(hid_t dataset, int dim, hid_t scale, const std::string &name);

private:
  hdf5::Handle create(const Scale &scale) const;

  hid_t file;
  std::set<std::string> taken;
  std::map<std::string, hdf5::Handle> made;
};

} // namespace fusion
