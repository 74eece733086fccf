// A spec's files, and the declarations in them.
#pragma once

#include "Frontend/Reporter.h"

#include <deque>
#include <filesystem>

namespace fusion::frontend {

/// The text of each file that a spec imported, by the name that it had then.
using SavedImports = std::map<std::string, std::string>;

class Sources {
public:
  /// Parses the prelude, the spec, and every file that it imports, from disk unless `saved`.
  Sources(Reporter &reporter, const std::string &path, std::string_view bytes,
          std::optional<SavedImports> saved = {});

  const SourceFile &specFile() const { return files[1]; }

  /// The comment that opens the spec, without its `#` marks.
  std::string description() const;

  std::deque<SourceFile> files; ///< The prelude, the spec, then its imports.
  std::vector<ast::Declaration> prelude;
  std::vector<ast::Declaration> declarations; ///< Each import is replaced by what it brings.

private:
  const SourceFile &addFile(std::string name, std::string_view bytes);
  void load(const std::string &path, std::string_view bytes);
  void import(Place place, const std::string &written);
  /// Reports that a limit is passed, and leaves nothing to be checked.
  void refuse(Place place, std::size_t most, const std::string &what);

  Reporter &reporter;
  std::set<std::filesystem::path> seen;
  std::optional<SavedImports> saved; ///< Those not yet loaded.
  std::size_t totalBytes = 0;
  bool isTooLarge = false;
};

} // namespace fusion::frontend
