// An operator's inputs, on the ranks that assemble its matrices.
#pragma once

#include "solve/banded/masks.h"
#include "solve/banded/shuttle.h"

#include <deque>

namespace fusion::solve::banded {

class Coefficients {
public:
  Coefficients(const Arrangement &arrangement, const Division &division);

  /// Collective. The arrays below may be the operator's own, and last only as long as those do.
  void fetch(const Operator &op);

  /// Whether the matrices differ along an axis of the batch. It stays as the first `fetch` finds
  /// it.
  bool vary_along(int axis) const;
  /// Whether a term's coefficient is complex, in a complex system.
  bool are_complex() const;
  /// Whether a pin acts only where the mode along an axis is zero.
  bool pins_mode_zero(int axis) const { return std::ranges::count(pinned_axes, axis) > 0; }
  /// `exp(2 pi i steps / n)`, for a modal axis of `n` points.
  Complex root(int axis, Index steps) const {
    const Index n = std::ssize(roots[axis]), rest = -n < steps && steps < n ? steps : steps % n;
    return roots[axis][rest < 0 ? rest + n : rest];
  }

  const Arrangement &arrangement;
  std::deque<Mask> masks;                ///< For each unknown.
  std::vector<const Array *> inputs;     ///< As the operator's.
  std::vector<const Array *> solved;     ///< For each unknown, `Mask::rows`.
  const Array *added_diagonal = nullptr; ///< The pins, if there are any.
  std::vector<int> pinned_axes;

private:
  const Array *bring(std::optional<Shuttle> &shuttle, const Array &array) const;
  void spread_pins(const Operator &op);

  const Division &division;
  std::vector<std::optional<Shuttle>> shuttles; ///< For the inputs, the masks and the pins.
  std::vector<bool> varies;
  std::vector<std::vector<Complex>> roots;
  Array pins{};
  Buffer pins_buffer;
};

} // namespace fusion::solve::banded
