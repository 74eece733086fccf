#include "Frontend/Transcript.h"

#include "llvm/ADT/StringExtras.h"

namespace fusion::frontend {

std::string transcriptOf(const Sources &sources) {
  std::string text = sources.specFile().text;
  for (const SourceFile &file : sources.files) {
    if (file.isPrelude || &file == &sources.specFile())
      continue;
    text += "\n# Imported: " + std::filesystem::path(file.name).filename().string() + "\n";
    for (llvm::StringRef line : llvm::split(llvm::StringRef(file.text).rtrim(), '\n'))
      text += "# | " + line.str() + "\n";
  }
  return text;
}

} // namespace fusion::frontend
