// A linear system as the methods see it: the shape that was declared, and the inputs of the moment.
#pragma once

#include "comm/domain.h"
#include "fusion/solve.h"

#include <complex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fusion::solve {

using Number = std::complex<double>;

/// The shapes of `fusion/solve.h`, which says what each member means, with memory of their own.
struct Term {
  std::string name;
  int source;
  std::vector<Index> offsets;
  int coefficient;
};

struct Unknown {
  std::string name;
  Element element;
  int layout;
  std::vector<OperatorDim> dims;
  int mask;
  std::vector<Term> terms;

  int rank() const { return static_cast<int>(dims.size()); }
  /// The dimension that lies along an axis, or -1.
  int dim_along(int axis) const;
};

struct Link {
  LinkKind kind;
  Element element;
  std::vector<OperatorDim> dims;
  std::vector<int> axes, inputs, modes;
  std::vector<Term> terms;
  Index steps = 0;
};

/// Where a read along one dimension of an unknown lands, once rules and wrapping have acted.
struct Image {
  Index index;
  double sign;
};

struct System {
  System(Context::State &run, const SystemShape &shape, Site site);

  Domain &domain() const;
  /// All the ranks of the run.
  Communicator &ranks() const;
  const Axis &axis(int number) const;

  /// Whether the bits of a solution must be the same on any ranks, threads and split.
  bool is_reproducible() const;
  /// Whether any unknown is complex. A real one may then be solved for as if it were too.
  bool is_complex() const;
  /// Whether any term crosses the join of a linked axis.
  bool is_twisted() const;
  /// The link that a term reads, or null if it reads an unknown.
  const Link *link_of(const Term &term) const;
  /// What the compiler found along an axis that some unknown has.
  const SystemAxis &along(int axis) const;

  /// The points of an unknown that are on no Dirichlet wall, on all ranks together.
  Box inside_walls(const Unknown &unknown) const;
  /// An array with an unknown's boxes on some rank, and no memory. It needs the layouts' grids.
  Array share_of(const Unknown &unknown, int rank) const;
  /// The same on the ranks of another domain, which may be imagined.
  static Array share_of(Domain &domain, const Unknown &unknown, int rank);
  /// Nothing if the read gives zero: on a Dirichlet wall, or past an end with no mirror. The
  /// dimensions of a point fold independently, and their signs multiply.
  std::optional<Image> fold(const OperatorDim &dim, Index index) const;

  Context::State &run;
  Site site;
  std::vector<Unknown> unknowns;
  std::vector<Link> links;
  std::vector<SystemAxis> axes;
  std::vector<int> kept;
  bool repeats = false; ///< It is solved in a loop.
  /// The axes that any input has. Only a dry run notes them, for `MethodEntry::forecast_bytes`.
  std::optional<std::vector<int>> input_axes;
};

/// A point of an unknown.
struct Place {
  int unknown;
  Index index[max_rank];
};

/// An addition to the diagonal, which makes one singular system regular; see `Backend::pins`.
struct Pin {
  Place place;
  Number weight;
};

class Gauges;

/// A system with the inputs of one `Solver::set_operator`.
struct Operator {
  const System &system;
  std::span<const Array *const> inputs;
  /// Those on points that this rank owns. The operator is the sum of its terms and these.
  std::span<const Pin> pins;
  /// Whether any system, on any rank, leaves a constant free. If the method does not take pins, it
  /// finds which do with `gauges`.
  bool has_free_constant = false;
  /// Set if `has_free_constant`. A method may keep it until its next set-up.
  const Gauges *gauges = nullptr;
};

} // namespace fusion::solve
