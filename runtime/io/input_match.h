// Decides which points of a dataset give each point of an array.
#pragma once

#include "comm/domain.h"
#include "io/input_dataset.h"

namespace fusion::input {

/// The `low` and `high` of a tap for a mode that the file lacks.
constexpr Index absent = -1;

/// How one dimension of a dataset serves an array.
struct Match {
  int dim; ///< The array's.
  /// One for each owned point; none if the points are the same. One that takes a single point has
  /// `low == high`.
  std::vector<Tap> taps = {};
};

/// One for each dimension of the dataset. Only a state of an earlier run is regridded; any other
/// dataset must have the array's shape. Throws `hdf5::Failure`.
std::vector<Match> match(const Dataset &dataset, const Domain &domain, const Array &array);

/// Which of the names is that of a scale, or else that of its whole points; -1 if none is.
int find_namesake(const std::string &scale, const std::vector<std::string> &names);

/// The period of a scale that is read along an axis, or at positions if that is null; 0 if it does
/// not wrap. A scale that has no kind is taken to have that of the axis.
double period_of(const Scale &scale, const Axis *axis);
bool has_modes(const Scale &scale, const Axis *axis);

} // namespace fusion::input
