#include "Frontend/Syntax/Hints.h"

#include "Frontend/Syntax/Source.h"

#include <array>
#include <cstdio>

namespace fusion::frontend {
namespace {

struct Hint {
  std::string_view words, text;
};

constexpr std::array byFirstWord = {
    Hint{"do for DO", "write a loop as 'repeat N { ... }' or 'while C { ... }'; a statement acts "
                      "on all points at once, so an axis needs no loop"},
    Hint{"end enddo endif END", "a block ends with '}'"},
    Hint{"elif elseif", "write 'else if'"},
    Hint{"call", "call a pipeline by its name alone: 'name(argument)'"},
    Hint{"def function", "declare a function as 'let name(a, b) = ...'"},
    Hint{"// / % !", "a comment starts with '#'"},
};

constexpr std::array byFoundToken = {
    Hint{"&&", "write 'and'"},
    Hint{"&", "write 'and'; a formula continues on the next line with no mark"},
    Hint{"\\", "a formula continues on the next line with no mark"},
    Hint{"|| |", "write 'or'"},
    Hint{"!", "write 'not' to negate, or '#' to start a comment"},
    Hint{"~", "write 'not' to negate, or '!=' to compare"},
    Hint{"?", "write 'if c then a else b'"},
    Hint{".", "the logical operators are 'and', 'or' and 'not'; '*', '/' and '^' are pointwise"},
    Hint{"'", "text stands in double quotes"},
};

template <class Table>
std::string lookUp(const Table &table, std::string_view word) {
  for (const Hint &hint : table)
    if (isOneOf(word, hint.words))
      return std::string(hint.text);
  return {};
}

std::string hintForCharacter(char32_t character) {
  std::array<char, 16> code{};
  std::snprintf(code.data(), code.size(), "U+%04X", static_cast<unsigned>(character));
  return "the character " + std::string(code.data()) +
         " is not a letter; operators and quotes are those of ASCII, such as '-', '*' and '^2'";
}

std::string hintForPosition(const Mistake &mistake) {
  const auto &[first, previous, found, wanted] = mistake;
  bool reserved = isOneOf(found, declarationWords) || isOneOf(found, statementWords) ||
                  isOneOf(found, "using where then else return and or not true false");
  if (previous.empty() && wanted == "a declaration")
    return found == "}" ? "this brace closes nothing"
                        : "a declaration starts with a word such as 'param', 'field' or 'let'; "
                          "statements go inside 'start { }' or 'run(...) { }'";
  if (previous.empty() && isOneOf(found, declarationWords))
    return quote(found) + " is allowed only at the top level; is a '}' missing before it?";
  if (found == "if" && wanted == "a value")
    return "an 'if' inside a formula needs parentheses";
  if (found == "then" && wanted == "'{'")
    return "an 'if' statement is written 'if C { ... }'";
  if (reserved && wanted == "a name")
    return quote(found) + " is a reserved word; choose another name";
  if (found == "[" && previous == first)
    return "a statement sets a whole field; choose points with 'where', as in " +
           quote(first + " = 0 where index(x) == 0");
  if (found == "=" && previous == "/")
    return "write '!=' to compare; to divide a field, write 'u = u / e'";
  if (found == "=" && wanted != "a value" && wanted != "a name")
    return "write '==' to compare, and 'name: value' for a labelled argument";
  if (wanted != "';' or a new line")
    return {};
  if (isOneOf(found, ") ]"))
    return "this " + quote(found) + " closes nothing";
  return "is an operator missing? Two items on one line need ';' between them";
}

} // namespace

bool isOneOf(std::string_view word, std::string_view list) {
  return !word.empty() && word.find(' ') == std::string_view::npos &&
         (" " + std::string(list) + " ").find(" " + std::string(word) + " ") != std::string::npos;
}

std::string hintFor(const Mistake &mistake) {
  std::string hint = lookUp(byFirstWord, mistake.first);
  if (hint.empty())
    hint = lookUp(byFoundToken, mistake.found);
  if (!hint.empty())
    return hint;
  std::optional<char32_t> character = findNonLetter(mistake.found);
  if (character && *character > 0x7F)
    return hintForCharacter(*character);
  return hintForPosition(mistake);
}

} // namespace fusion::frontend
