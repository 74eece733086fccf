// Source files, places in them, and what the language needs of Unicode.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fusion::frontend {

struct SourceFile {
  std::string name;
  std::string text;   ///< No BOM, and every line ends in `\n` alone.
  unsigned index = 0; ///< The order of reading, by which errors are sorted.
  bool isPrelude = false;

  std::string_view line(unsigned number) const;
};

/// Lines and columns count from 1, and columns count characters. Line 0 is the file as a whole.
struct Place {
  const SourceFile *file = nullptr;
  unsigned line = 0;
  unsigned column = 0;

  bool isAt(Place other) const {
    return file == other.file && line == other.line && column == other.column;
  }
};

/// Drops a BOM, and turns every line ending into `\n`.
std::string plainText(std::string_view bytes);

/// The place of the first byte that is not UTF-8 text, if there is one.
std::optional<Place> findBadByte(const SourceFile &file);

/// The NFKC form, in which names are compared.
std::string normalised(const std::string &name);

/// The first character that may not stand where it does in a name, if there is one.
std::optional<char32_t> findNonLetter(std::string_view name);

/// A source line, cut short if it is long, and below it a caret at the place.
std::string excerpt(Place place);

inline std::string quote(std::string_view text) { return "'" + std::string(text) + "'"; }

} // namespace fusion::frontend
