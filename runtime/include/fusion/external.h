// Calls a user's C or Fortran function, whose arguments a kernel has as reals.
#pragma once

namespace fusion {

template <class T>
struct ExternalArgument {
  explicit ExternalArgument(double given) : value(static_cast<T>(given)) {}
  T get() { return value; }

  T value;
};

/// Fortran takes addresses.
template <class T>
struct ExternalArgument<T *> {
  explicit ExternalArgument(double given) : value(static_cast<T>(given)) {}
  T *get() { return &value; }

  T value;
};

template <class Result, class... Parameters, class... Reals>
double call_external(Result (*routine)(Parameters...), Reals... given) {
  return static_cast<double>(routine(ExternalArgument<Parameters>(given).get()...));
}

} // namespace fusion
