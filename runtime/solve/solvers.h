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

  /// For a checkpoint: the methods that equations have fallen back on, which is all that a solve
  /// learns from earlier ones. It is the same on every rank, and usually empty.
  std::string fall_backs() const;
  /// Takes that text, on every rank, at any time. Lines that fit no equation are ignored.
  void resume(std::string_view fall_backs);

  /// Collective. Writes the files that spare a restart some set-up, and removes those of operators
  /// that have gone.
  void save_aids(Context::State &run) const;

  bool has_warned_of_petsc = false;

private:
  void resume_one(std::size_t number);

  std::string resumed;
  std::vector<Choice> choices;
  std::vector<std::unique_ptr<Equation>> equations;
};

} // namespace fusion::solve
