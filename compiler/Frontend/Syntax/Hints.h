// Remedies for the syntax errors that people bring from C, Fortran and Python.
#pragma once

#include <string>
#include <string_view>

namespace fusion::frontend {

/// The tokens around a syntax error.
struct Mistake {
  std::string first;    ///< The one that starts the declaration, statement or entry.
  std::string previous; ///< Empty if `found` is the first.
  std::string found;
  std::string wanted; ///< As the message words it.
};

/// A remedy, or an empty string.
std::string hintFor(const Mistake &mistake);

/// Whether `word` is in a list separated by spaces.
bool isOneOf(std::string_view word, std::string_view list);

/// The reserved words that start a declaration, and those that start a statement.
constexpr std::string_view declarationWords =
    "param grid field boundary let stencil filter pipeline decompose check import start run output";
constexpr std::string_view statementWords = "let check if while repeat at print stop evolve solve";

} // namespace fusion::frontend
