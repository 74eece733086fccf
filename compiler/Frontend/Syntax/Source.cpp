#include "Frontend/Syntax/Source.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace fusion::frontend {
namespace {

/// Removes the first character and gives it. A byte that is not UTF-8 gives -1.
utf8proc_int32_t takeCharacter(std::string_view &text) {
  utf8proc_int32_t character = -1;
  utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t *>(text.data()),
                                           static_cast<utf8proc_ssize_t>(text.size()), &character);
  text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  return size > 0 ? character : -1;
}

} // namespace

std::string_view SourceFile::line(unsigned number) const {
  std::string_view rest = text;
  for (; number > 1 && !rest.empty(); --number)
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  return rest.substr(0, rest.find('\n'));
}

std::string plainText(std::string_view bytes) {
  constexpr std::string_view bom = "\xEF\xBB\xBF";
  while (bytes.substr(0, bom.size()) == bom)
    bytes.remove_prefix(bom.size());
  std::string text;
  char previous = 0;
  for (char byte : bytes) {
    if (byte != '\n' || previous != '\r')
      text += byte == '\r' ? '\n' : byte;
    previous = byte;
  }
  return text;
}

std::optional<Place> findBadByte(const SourceFile &file) {
  Place place{&file, 1, 1};
  for (std::string_view rest = file.text; !rest.empty();) {
    utf8proc_int32_t character = takeCharacter(rest);
    if (character <= 0)
      return place;
    place.line += character == '\n';
    place.column = character == '\n' ? 1 : place.column + 1;
  }
  return std::nullopt;
}

std::string normalised(const std::string &name) {
  std::unique_ptr<utf8proc_uint8_t, void (*)(void *)> result(
      utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t *>(name.c_str())), std::free);
  return result ? reinterpret_cast<const char *>(result.get()) : name;
}

std::optional<char32_t> findNonLetter(std::string_view name) {
  for (bool first = true; !name.empty(); first = false) {
    utf8proc_int32_t character = takeCharacter(name);
    utf8proc_category_t category = utf8proc_category(character);
    bool starts = (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
                  category == UTF8PROC_CATEGORY_NL || character == '_';
    bool continues = category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
                     category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC;
    if (!starts && (first || !continues))
      return character;
  }
  return std::nullopt;
}

std::string excerpt(Place place) {
  constexpr unsigned reach = 100; // characters shown on each side of the caret
  std::string shown, caret;
  if (place.column > reach + 1) {
    shown = "...";
    caret = "   ";
  }
  std::string_view rest = place.file->line(place.line);
  for (unsigned column = 1; !rest.empty() && column < place.column + reach; ++column) {
    std::string_view before = rest;
    utf8proc_int32_t character = takeCharacter(rest);
    if (column + reach < place.column)
      continue;
    bool control = character < 0 ||
                   (character != '\t' && utf8proc_category(character) == UTF8PROC_CATEGORY_CC);
    shown += control ? "?" : before.substr(0, before.size() - rest.size());
    if (column >= place.column)
      continue;
    if (character == '\t')
      caret += '\t';
    else
      caret.append(control ? 1 : utf8proc_charwidth(character), ' ');
  }
  return shown + (rest.empty() ? "\n" : "...\n") + caret + "^\n";
}

} // namespace fusion::frontend
