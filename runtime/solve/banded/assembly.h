// Builds the band matrices of a tile of lines from an operator's inputs.
//
// A term that reads an unknown is added straight from its coefficient. Links are followed with a
// *weight*: the product of the coefficients on the way, along the whole of each line of the tile.
#pragma once

#include "solve/banded/coefficients.h"

namespace fusion::solve::banded {

/// Each thread has its own.
class Assembler {
public:
  explicit Assembler(const Coefficients &coefficients);

  /// The scratch that `run` needs for each group, in reals.
  static Index scratch_size(const Arrangement &arrangement, const BandForm &form);

  /// Says whether the form can hold the matrices: those of modes may turn out to be complex.
  bool run(const BandForm &form, const Batch &batch, const Bundle &tile, double *band,
           double *scratch);

private:
  /// Complex cells, for each group and each point of the present unknown's line. Null means ones.
  using Weight = double *;

  void add_rows(int unknown);
  void add_terms(const std::vector<Term> &terms, Weight outer);
  void add_read(const Term &term, const Array &coefficient, Weight outer);
  void add_pins();
  void add_weight(Weight weight, const std::vector<Stretch> &stretches, const Landing &landing);
  void add_sum(const Link &link, std::size_t done, Weight weight);
  void add_pick(const Link &link, std::size_t done, const Weight *indices, Weight weight);
  void add_filter(const Link &link, Weight weight);
  /// Turns the sums of modes into the matrices.
  bool round_off(double *band) const;
  void note_solved();
  void fill_gaps(double *band) const;

  Weight take_weight();
  Weight weigh(const Array &input, Weight outer);
  /// Multiplies each lane by `factor(lane)`.
  template <class Factor>
  void scale_lanes(Weight weight, const Factor &factor) const;
  /// Calls `visit` with the place of each real part of a weight.
  template <class Visit>
  void for_each_number(const Visit &visit) const;

  /// An input at the present point of the block. `from` then moves it along the line.
  Lines lines_of(const Array &input);
  /// Where some rows of the present slot are, in matrices of a form.
  Cells cells_of(const BandForm &shape, double *band, const Stretch &stretch, int column) const;
  Index mode(int axis, Index lane) const { return modes[axis][lane]; }
  Interval line() const { return arrangement.members[reader].line; }

  const Coefficients &coefficients;
  const Arrangement &arrangement;
  const System &system;
  bool is_modal;
  std::vector<Index> point; ///< By axis. It stays zero along the batch and the line.
  std::vector<std::vector<Index>> modes;
  std::vector<Index> offsets;
  const Array *located = nullptr; ///< The input that `offsets` are for.

  // Those of the present run.
  const Batch *batch = nullptr;
  Bundle tile{};
  BandForm form{}, sums_form{}, sizes_form{};
  double *sums = nullptr;  ///< The matrices; or for modes, a complex form of them.
  double *sizes = nullptr; ///< For modes, the sum of the sizes of each entry's parts.
  double *solved = nullptr, *unused = nullptr;
  int reader = 0, slot = 0;
};

} // namespace fusion::solve::banded
