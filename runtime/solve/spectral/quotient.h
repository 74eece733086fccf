// A system with no coupled axis but circulant ones, and one unknown. Each mode is divided by the
// operator's symbol, so the whole solve is a filter.
#pragma once

#include "solve/backend.h"
#include "solve/banded/assembly.h"
#include "solve/spectral/fourier.h"

namespace fusion::solve::fourier {

class Quotient final : public Backend {
public:
  explicit Quotient(const System &system);

  static bool suits(const Arrangement &arrangement);

  bool pins() const override { return false; }
  bool removes_means() const override { return true; }
  void set_up(const Operator &op, const Settings &settings) override;
  Outcome solve(std::span<Array *const> unknowns,
                std::span<const Array *const> right_sides) override;

private:
  /// What one thread needs to find some of the multiplier, and what it has found.
  struct Worker {
    banded::Assembler assembler;
    std::vector<double> memory = {};
    banded::Verdict verdict = banded::Verdict::sound;
    double error = 0;
  };

  /// Collective. Makes the filter if need be, and sets its multiplier.
  banded::Verdict evaluate(Element multiplier);
  void fill(const Tile &tile);
  void invert(Worker &worker, const banded::Batch &modes, const Array &slab) const;
  /// A free constant's mode is left out, which also takes the mean from the right side.
  void drop_constants(banded::Batch modes, const Array &slab) const;

  Arrangement arrangement;
  Division division;
  banded::Coefficients coefficients;
  std::vector<Pin> free_points;
  std::vector<Worker> workers;
  std::unique_ptr<Transform> filters[2]; ///< With a real multiplier, and with a complex one.
  Transform *filter = nullptr;
  std::optional<double> residual;
};

} // namespace fusion::solve::fourier
