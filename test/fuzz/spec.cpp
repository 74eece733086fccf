// Fuzzes the front end: any text must give an error, or IR that verifies.
//
// What follows a form feed is the file `lib.fus`, beside the spec. The comments `#index`,
// `#library`, `#reproducible` and `#define name=value` choose fusion-translate's options.
#include "Frontend/Import.h"

#include "mlir/Tools/mlir-translate/Translation.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"

#include <filesystem>
#include <fstream>

namespace {

using llvm::StringRef;

struct ScratchFolder {
  ScratchFolder() {
    llvm::SmallString<128> made;
    llvm::cantFail(llvm::errorCodeToError(llvm::sys::fs::createUniqueDirectory("fuzz", made)));
    path = made.c_str();
  }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path path;
};

/// Texts have no escapes, so a path that starts at the root or climbs holds one of these.
bool mayLeaveFolder(StringRef text) {
  return text.contains("\"/") || text.contains("../") || text.contains("..\"");
}

const mlir::Translation &translationFor(StringRef text) {
  static const bool registered = (fusion::frontend::registerImport(), true);
  static llvm::cl::opt<const mlir::Translation *, false, mlir::TranslationParser> chosen("");
  std::vector words = {"fuzz-spec", text.contains("#index") ? "--index-fus" : "--import-fus"};
  if (text.contains("#library"))
    words.push_back("--library");
  if (text.contains("#reproducible"))
    words.push_back("--reproducible");
  const std::string define = "--define=" + text.split("#define ").second.split('\n').first.str();
  if (text.contains("#define "))
    words.push_back(define.c_str());
  llvm::cl::ResetAllOptionOccurrences();
  if (!registered || !llvm::cl::ParseCommandLineOptions(words.size(), words.data()))
    std::abort();
  return *chosen.getValue();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  static const ScratchFolder folder;
  const StringRef text(data, size);
  if (mayLeaveFolder(text))
    return -1;
  const auto [spec, library] = text.split('\f');
  std::ofstream(folder.path / "lib.fus") << library.str();
  const auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(spec, (folder.path / "spec.fus").string()), {});

  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  // The front end prints its own errors, so one from MLIR is a verifier's.
  context.getDiagEngine().registerHandler([](mlir::Diagnostic &error) {
    llvm::report_fatal_error("the IR is not valid: " + llvm::Twine(error.str()));
  });
  const std::uint64_t printed = llvm::errs().tell();
  if (mlir::failed(translationFor(text)(sources, llvm::nulls(), &context)) &&
      llvm::errs().tell() == printed)
    llvm::report_fatal_error("the spec is refused without a word");
  return 0;
}
