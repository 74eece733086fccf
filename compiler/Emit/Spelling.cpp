#include "Emit/Spelling.h"

#include "Dialect/Runtime/Calls.h"

#include <charconv>

namespace fusion::emit {

std::string spellType(Type type, bool inSingleLoop) {
  if (auto object = dyn_cast<rt::ObjectType>(type))
    return object.getSpelling().str();
  if (auto variable = dyn_cast<rt::VariableType>(type))
    return spellType(variable.getElement());
  if (auto pointer = dyn_cast<rt::PointerType>(type))
    return (pointer.getWritable() ? "" : "const ") + spellType(pointer.getElement()) + " *";
  if (auto vector = dyn_cast<VectorType>(type))
    return rt::spellingOf(vector, inSingleLoop);
  return rt::spellingOf(type).str();
}

static std::string spellReal(double value) {
  if (std::isnan(value))
    return "math::not_a_number";
  if (std::isinf(value))
    return value < 0 ? "-math::infinity" : "math::infinity";
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string spellNumber(Attribute number) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return spellReal(real.getValueAsDouble());
  if (auto truth = dyn_cast<BoolAttr>(number))
    return truth.getValue() ? "true" : "false";
  int64_t value = cast<IntegerAttr>(number).getInt();
  return value == INT64_MIN ? "INT64_MIN" : std::to_string(value) + "L";
}

std::string spellText(StringRef text) {
  std::string literal = "\"";
  for (unsigned char byte : text) {
    // Three octal digits cannot swallow the next character. A `?` could begin a trigraph.
    if (llvm::isPrint(static_cast<char>(byte)) && byte != '"' && byte != '\\' && byte != '?')
      literal += static_cast<char>(byte);
    else
      literal += {'\\', char('0' + byte / 64), char('0' + byte / 8 % 8), char('0' + byte % 8)};
  }
  return literal + '"';
}

/// Keeps ASCII letters and digits, with single underscores between their runs.
static std::string stemOf(StringRef name) {
  std::string stem;
  for (char letter : name) {
    if (llvm::isAlpha(letter) || (llvm::isDigit(letter) && !stem.empty()))
      stem += letter;
    else if (!stem.empty() && stem.back() != '_')
      stem += '_';
  }
  return stem.empty() ? "value" : StringRef(stem).rtrim('_').str();
}

const std::string &Names::declare(Value value, Location hint) {
  auto wanted = dyn_cast<NameLoc>(hint);
  std::string stem = wanted ? stemOf(wanted.getName()) : "v", name;
  while (name.empty() || !taken.insert(name).second) {
    unsigned count = ++counts[stem];
    name = stem + (wanted && count == 1 ? "" : std::to_string(count)) + (wanted ? "_" : "");
  }
  return names[value] = name;
}

const std::string *Names::find(Value value) const {
  auto found = names.find(value);
  return found == names.end() ? nullptr : &found->second;
}

} // namespace fusion::emit
