// One rank's rows of an operator, in real numbers, and in a form whose size is linear in the number
// of points however dense its matrix is.
//
// Rows read *slots*. The first slots are this rank's own values, one for each row. The others hold
// the values of other ranks, and those of the sums and filters that would make rows dense. A rank
// works out for itself each of these that its rows need.
#pragma once

#include "solve/petsc/convolution.h"
#include "solve/petsc/numbering.h"

namespace fusion::solve::petsc {

/// A slot that is not one of the rank's own values.
struct Slot {
  enum Kind : std::uint8_t { ghost, sum, operand, filtered } kind;
  int part;   ///< 0 for a real part, and 1 for an imaginary one.
  int number; ///< Among the `ghosts`; the `link_rows`, for a sum or an operand; or the `filters`.
};

/// A point whose rows are another rank's.
struct Ghost {
  Index key;
  int owner, slot;
  int row = no_row; ///< Its first, on its owner. If it has none, its slots stay zero.
};

struct Filter {
  Convolver *convolver;
  int width;
  int first_operand, first_result; ///< Slots.
  int after;                       ///< How many of the `link_rows` come before it.
  std::vector<Number> kernel, spectrum;
};

class RealForm {
public:
  /// Collective. Renumbers the rows. Throws a `Failure` if a weight is not finite.
  RealForm(const Operator &op, Numbering &numbering, Communicator &ranks);

  /// A term that is kept in slots, if there is any.
  static const Term *dense_term(const System &system);

  int rows() const { return own_rows.size(); }
  const Slot &slot(int number) const { return slots[number - rows()]; }

  /// Collective over the ranks that have rows.
  void apply(const double *vector, double *product) { evaluate<false>(vector, product); }
  /// The same with the magnitudes of all weights and values, which bounds the rounding error.
  void apply_magnitudes(const double *vector, double *product) { evaluate<true>(vector, product); }

  SparseRows own_rows;
  /// Each gives the value of one slot, from slots that have been given theirs.
  SparseRows link_rows;
  std::vector<int> link_slots;
  std::vector<Slot> slots;
  std::vector<Ghost> ghosts;
  std::vector<Filter> filters;
  std::map<int, Convolver> convolvers; ///< By source.

private:
  /// What this rank and another send each other, as slots.
  struct Partner {
    int rank;
    std::vector<int> given, taken;
    std::vector<double> outgoing = {}, incoming = {};
  };

  void find_ghosts(const System &system, const Numbering &numbering);
  void fetch_ghosts();
  template <bool magnitudes>
  void evaluate(const double *vector, double *product);

  Communicator &ranks;
  std::vector<Partner> partners;
  std::vector<double> values;
  std::vector<MPI_Request> requests;
};

} // namespace fusion::solve::petsc
