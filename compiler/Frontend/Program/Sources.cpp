#include "Frontend/Program/Sources.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace fusion::frontend {

static constexpr std::string_view preludeText =
#include "Frontend/Prelude.inc"
    ;

static constexpr std::size_t mostBytes = 1'000'000, mostImports = 1000, mostDeclarations = 10'000;

/// One name for all the ways to spell a file's path; empty if there is no such file.
static std::filesystem::path identityOf(const std::string &path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

Sources::Sources(Reporter &reporter, const std::string &path, std::string_view bytes,
                 std::optional<SavedImports> saved)
    : reporter(reporter), saved(std::move(saved)) {
  addFile("<prelude>", preludeText);
  files.front().isPrelude = true;
  prelude = parse(files.front(), reporter.diagnostics, reporter.doubts);
  seen.insert(identityOf(path));
  load(path, bytes);
}

const SourceFile &Sources::addFile(std::string name, std::string_view bytes) {
  return files.emplace_back(
      SourceFile{std::move(name), plainText(bytes), static_cast<unsigned>(files.size())});
}

void Sources::load(const std::string &path, std::string_view bytes) {
  totalBytes += bytes.size();
  if (totalBytes > mostBytes)
    return refuse({&addFile(path, {})}, mostBytes, "bytes");
  for (ast::Declaration &declaration :
       parse(addFile(path, bytes), reporter.diagnostics, reporter.doubts)) {
    if (isTooLarge)
      return;
    if (const auto *other = std::get_if<ast::Import>(&declaration.form))
      import(declaration.place, other->path);
    else if (declarations.size() == mostDeclarations)
      refuse(declaration.place, mostDeclarations, "declarations");
    else
      declarations.push_back(std::move(declaration));
  }
}

void Sources::refuse(Place place, std::size_t most, const std::string &what) {
  reporter.report(place, tag::tooLarge,
                  "a spec, with all that it imports, may have at most " + std::to_string(most) +
                      " " + what);
  isTooLarge = reporter.doubts.any = reporter.doubts.allNames = true;
  declarations.clear();
}

void Sources::import(Place place, const std::string &written) {
  std::string path = std::filesystem::path(place.file->name).parent_path() / written;
  if (saved) {
    // Any other path led to a file that had been loaded already.
    if (const auto file = saved->extract(path))
      load(path, file.mapped());
    return;
  }
  auto fail = [&](const std::string &reason) {
    reporter.doubts.any = reporter.doubts.allNames = true;
    reporter.report(place, tag::import, "cannot read " + quote(path) + ": " + reason,
                    {"the path of an import is relative to the file that holds it"});
  };
  const std::filesystem::path identity = identityOf(path);
  if (!identity.empty() && seen.contains(identity))
    return;
  if (seen.size() > mostImports)
    return refuse(place, mostImports, "imported files");
  // A pipe or a device might never end.
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    return fail("it is not a plain file");
  auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  if (!buffer)
    return fail(buffer.getError().message());
  seen.insert(identity);
  load(path, (*buffer)->getBuffer());
}

std::string Sources::description() const {
  std::string text;
  for (llvm::StringRef line : llvm::split(llvm::StringRef(specFile().text).ltrim(), '\n')) {
    if (!line.consume_front("#"))
      break;
    line.consume_front(" ");
    text += line.rtrim().str() + "\n";
  }
  return llvm::StringRef(text).trim().str();
}

} // namespace fusion::frontend
