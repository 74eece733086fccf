#include "Frontend/Syntax/Tree.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace fusion::frontend::ast {

Expr::Expr(Kind kind, Place place, std::string text)
    : kind(kind), place(place), text(std::move(text)) {}

const Expr *Expr::find(std::string_view label) const {
  for (const Labelled &entry : labelled)
    if (entry.label.text == label)
      return &entry.value;
  return nullptr;
}

std::optional<Number> parseNumber(std::string text) {
  if (text.find_first_of(".eEdDi") == std::string::npos) {
    errno = 0;
    std::int64_t value = std::strtoll(text.c_str(), nullptr, 10);
    return errno == 0 ? std::optional<Number>(value) : std::nullopt;
  }
  std::replace_if(text.begin(), text.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
  double value = std::strtod(text.c_str(), nullptr);
  return text.back() == 'i' ? Number(std::complex<double>(0, value)) : Number(value);
}

} // namespace fusion::frontend::ast
