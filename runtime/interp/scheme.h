// The interpolants of a run, which carry an array's lines to the kernels and back.
#pragma once

#include "core/axis.h"
#include "core/memory.h"
#include "interp/ends.h"

#include <map>
#include <tuple>

namespace fusion::interp {

class AxisScheme final : public Scheme {
public:
  AxisScheme(Interpolant interpolant, int degree, const Axis &along, int axis, Points location,
             Memory &memory, int threads);

  void fit(const Tile &tile, const Array &target, const Array &source) const override;
  void displace(const Tile &tile, const Array &target, const Array &source,
                const Array &distance) const override;

  /// Of all threads.
  Index scratch_bytes() const { return threads * room * Index{sizeof(double)}; }

private:
  void run(const Tile &tile, const Array &target, const Array &source, const Array *distance) const;

  Interpolant interpolant;
  int axis, threads;
  bool wraps;
  Recipe recipe;
  int widest; ///< The most reals of a row.
  Index room; ///< The reals of one thread's scratch.
  double *scratch;
};

/// By interpolant, degree, axis and location.
using Schemes = std::map<std::tuple<Interpolant, Index, int, Points>, AxisScheme>;

} // namespace fusion::interp
