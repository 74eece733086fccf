#include "solve/methods.h"

#include "core/text.h"

#include <fmt/format.h>

namespace fusion::solve {
namespace {

constexpr double named_rtol = 1e-10, strict_rtol = 1e-12, default_eps = 1e-4;

std::optional<Krylov> krylov_named(std::string_view name) {
  if (name == "cg")
    return Krylov::cg;
  if (name == "gmres")
    return Krylov::gmres;
  return name == "none" ? std::optional(Krylov::none) : std::nullopt;
}

Index default_iterations(Method method) {
  if (method == Method::multigrid)
    return 100;
  return method == Method::petsc ? 10000 : 1000;
}

template <class T>
std::optional<T> if_set(T value) {
  return value == MethodArguments::unset ? std::nullopt : std::optional(value);
}

std::optional<std::string> if_set(Text text) {
  return text ? std::optional<std::string>(text) : std::nullopt;
}

} // namespace

bool is_iterative(Method method) {
  return method != Method::spectral && method != Method::banded && method != Method::direct &&
         method != Method::response;
}

const MethodEntry &entry_of(Method method) {
  switch (method) {
  case Method::spectral:
    return spectral_entry;
  case Method::banded:
    return banded_entry;
  case Method::multigrid:
    return multigrid_entry;
  case Method::response:
    return chains_entry;
  default:
    return petsc_entry;
  }
}

Arguments::Arguments(const MethodArguments &given)
    : rtol(if_set(given.rtol)), eps(if_set(given.eps)),
      max_iterations(if_set(given.max_iterations)), krylov(if_set(given.krylov)),
      options(if_set(given.options)) {}

std::optional<std::string> Arguments::fault() const {
  for (const auto &[name, value] : {std::pair("rtol", rtol), std::pair("eps", eps)})
    if (value && !(*value > 0 && *value < 1))
      return fmt::format("{} is {}, but must lie between 0 and 1", name, show(*value));
  if (max_iterations && *max_iterations < 1)
    return fmt::format("max_iterations is {}, but must be at least 1", *max_iterations);
  if (krylov && !krylov_named(*krylov))
    return fmt::format(R"(krylov is "{}", but must be "cg", "gmres" or "none")", *krylov);
  return std::nullopt;
}

Settings settings_of(Method method, const Arguments &arguments, bool automatic) {
  Settings settings{};
  settings.method = method;
  const bool is_strict = automatic || &entry_of(method) == &petsc_entry;
  settings.rtol = arguments.rtol.value_or(is_strict ? strict_rtol : named_rtol);
  settings.accept_rounding_floor = !arguments.rtol;
  settings.max_iterations = arguments.max_iterations.value_or(default_iterations(method));
  settings.eps = arguments.eps.value_or(default_eps);
  settings.krylov = krylov_named(arguments.krylov.value_or("")).value_or(Krylov::automatic);
  settings.options = arguments.options.value_or("");
  return settings;
}

} // namespace fusion::solve
