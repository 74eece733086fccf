// The equations of a run.
#pragma once

#include "fusion/solve.h"
#include "profile/report.h"

#include <memory>

namespace fusion::solve {

struct Choice;
class Equation;

class Solvers {
public:
  /// Each choice is a value of `--solver`. A bad one is a usage error.
  explicit Solvers(const std::vector<std::string> &choices);
  ~Solvers();

  Equation &declare(Context::State &run, const SystemShape &shape, Site site);
  /// Once all are declared: refuses a choice that names none, and warns of idle PETSc options.
  void check_options(const Context::State &run) const;
  /// Those of the options of the equations that use PETSc.
  std::vector<std::string> petsc_prefixes() const;
  /// Collective. Those that were solved.
  std::vector<Report::Solve> summarise() const;

private:
  std::vector<Choice> choices;
  std::vector<std::unique_ptr<Equation>> equations;
};

} // namespace fusion::solve
