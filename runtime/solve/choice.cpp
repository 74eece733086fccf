#include "solve/choice.h"

#include "core/error.h"
#include "core/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace fusion::solve {
namespace {

std::vector<std::string> labels_of(Method method) {
  if (method == Method::multigrid)
    return {"rtol", "max_iterations", "krylov"};
  if (method == Method::lowrank)
    return {"eps", "rtol", "max_iterations"};
  return is_iterative(method) ? std::vector<std::string>{"rtol", "max_iterations"}
                              : std::vector<std::string>();
}

class Parser {
public:
  explicit Parser(std::string_view text) : whole(text), rest(text) {}

  Choice parse() {
    choice.unknown = normalised(until("="));
    if (choice.unknown.empty() || !skip('='))
      refuse("expected UNKNOWN=METHOD, such as phi=multigrid");
    const std::string_view name = until("(");
    const auto found = std::ranges::find(method_names, name);
    if (found == method_names.end())
      refuse(fmt::format("there is no method '{}'{}", name,
                         suggest(name, {method_names.begin(), method_names.end()})));
    choice.method = static_cast<Method>(found - method_names.begin());
    if (skip('(') && !skip(')')) {
      do
        argument();
      while (skip(','));
      if (!skip(')'))
        refuse("expected ',' or ')' after an argument");
    }
    if (!trim(rest).empty())
      refuse(fmt::format("unexpected '{}' after the method", trim(rest)));
    if (const std::optional<std::string> fault = choice.arguments.fault())
      refuse(*fault);
    return choice;
  }

private:
  [[noreturn]] void refuse(const std::string &reason) const {
    throw usage_error(fmt::format("--solver {}: {}", whole, reason));
  }

  bool skip(char wanted) {
    rest = trim(rest);
    const bool found = rest.starts_with(wanted);
    rest.remove_prefix(found);
    return found;
  }

  std::string_view until(std::string_view ends) {
    const std::string_view taken = rest.substr(0, rest.find_first_of(ends));
    rest.remove_prefix(taken.size());
    return trim(taken);
  }

  /// A shell may have taken the quotes away.
  std::string text() {
    if (!skip('"'))
      return std::string(until(")"));
    const std::string_view inside = until("\"");
    if (!skip('"'))
      refuse("a text has no closing quote");
    return std::string(inside);
  }

  template <class T>
  T number(std::string_view label) {
    const std::string_view given = until(",)");
    T value{};
    const auto [end, fault] = std::from_chars(given.begin(), given.end(), value);
    if (fault != std::errc() || end != given.end())
      refuse(fmt::format("{} is '{}', but must be a {}", label, given,
                         std::is_integral_v<T> ? "whole number" : "number"));
    return value;
  }

  template <class T>
  void give(std::optional<T> &argument, T value, std::string_view label) const {
    if (argument)
      refuse(fmt::format("{} is given twice", label));
    argument = std::move(value);
  }

  void argument() {
    Arguments &arguments = choice.arguments;
    rest = trim(rest);
    if (choice.method == Method::petsc && (rest.starts_with('"') || rest.starts_with('-')))
      return give(arguments.options, text(), "the text of options");
    const std::vector<std::string> labels = labels_of(choice.method);
    if (labels.empty())
      refuse(fmt::format("'{}' takes no arguments", name_of(choice.method)));
    const std::string_view label = until(":=,)");
    if (std::ranges::count(labels, label) == 0)
      refuse(fmt::format("'{}' has no argument '{}'{}", name_of(choice.method), label,
                         suggest(label, labels)));
    if (!skip(':'))
      refuse(fmt::format("expected '{}: VALUE'", label));
    if (label == "krylov")
      give(arguments.krylov, trim(rest).starts_with('"') ? text() : std::string(until(",)")),
           label);
    else if (label == "max_iterations")
      give(arguments.max_iterations, number<Index>(label), label);
    else
      give(label == "eps" ? arguments.eps : arguments.rtol, number<double>(label), label);
  }

  std::string_view whole, rest;
  Choice choice{};
};

} // namespace

Choice parse_choice(std::string_view text) { return Parser(text).parse(); }

} // namespace fusion::solve
