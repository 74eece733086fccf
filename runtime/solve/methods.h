// The methods: their names, their arguments and their defaults.
#pragma once

#include "solve/backend.h"

namespace fusion::solve {

constexpr std::array<Text, 9> method_names = {"spectral", "banded", "multigrid", "direct",  "petsc",
                                              "lowrank",  "bddc",   "fetidp",    "response"};

inline Text name_of(Method method) { return method_names[static_cast<int>(method)]; }
bool is_iterative(Method method);
const MethodEntry &entry_of(Method method);

/// A method's arguments, as far as they are given.
struct Arguments {
  Arguments() = default;
  explicit Arguments(const MethodArguments &given);

  /// What is wrong with them, if anything.
  std::optional<std::string> fault() const;

  std::optional<double> rtol, eps;
  std::optional<Index> max_iterations;
  std::optional<std::string> krylov, options;
};

/// Fills in the defaults, which are stricter for PETSc's methods and the compiler's choices.
Settings settings_of(Method method, const Arguments &arguments, bool automatic);

} // namespace fusion::solve
