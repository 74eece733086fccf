// The rows of a system in real form: one for each solved point of a real unknown, and two for each
// of a complex one. Of the ranks that hold copies of a point, the first has its rows.
#pragma once

#include "solve/entries.h"
#include "solve/petsc/engine.h"

namespace fusion::solve::petsc {

constexpr int no_row = -1;

/// The rows of each point.
inline int width_of(Element element) { return element == Element::complex ? 2 : 1; }

class Numbering {
public:
  /// Collective.
  explicit Numbering(const System &system);

  /// Numbers this rank's rows from 0, unknown by unknown.
  void renumber(const Entries &entries);

  int rows() const { return row_count; }
  std::vector<Field> fields() const;
  /// Visits the points whose rows this rank has, with the first row of each, in order.
  void for_each_point(const std::function<void(const Place &, int row)> &visit) const;

  /// The rank that has a point's rows, if there are any.
  int owner(const Place &place) const;
  /// The first row of a point of which this rank is the owner, or `no_row`.
  int row_of(const Place &place) const;
  /// A number that tells the points of all the unknowns apart.
  Index key_of(const Place &place) const;
  Place place_of(Index key) const;

  void load(int unknown, const Array &array, std::span<double> vector) const;
  /// Collective. Sets the solved points, copies included.
  void store(int unknown, std::span<const double> vector, Array &array);

private:
  struct Share {
    Array array; ///< Only its boxes.
    Box whole;
    int own_first_holder; ///< Of this rank's points.
    Index first_key;
    std::unique_ptr<Communicator> copies; ///< The ranks with the same points, if there are others.
    /// For each owned point, where its values are among the unknown's on this rank, or `no_row`.
    std::vector<Index> positions;
    int first_row, values;

    bool leads() const { return !copies || copies->is_root(); }
    /// Calls `action(position, element)` for each solved point of an array.
    template <class Action>
    void pair_with(const Array &other, const Action &action) const;
  };

  Share share_of(const Unknown &unknown, Index first_key) const;

  const System &system;
  std::vector<Share> shares;
  int row_count = 0;
  std::vector<double> copied;
};

/// A count on one rank, as PETSc holds it. One that is too large ends the job.
int as_index(Index count);

/// Where a point comes in a box, with the last dimension fastest.
Index position_in(int rank, const Box &box, const Index *point);
/// The reverse.
void point_at(int rank, const Box &box, Index position, Index *point);

} // namespace fusion::solve::petsc
