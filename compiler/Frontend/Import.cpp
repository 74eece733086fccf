#include "Frontend/Import.h"

#include "Dialect/Field/Field.h"
#include "Frontend/Formulas/Index.h"
#include "Frontend/Misfits.h"
#include "Frontend/Program/Declarations.h"
#include "Frontend/Terms/Emitter.h"
#include "Frontend/Transcript.h"

#include "mlir/Tools/mlir-translate/Translation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/thread.h"

namespace fusion::frontend {
namespace {

struct Options {
  llvm::cl::list<std::string> defines{"define", llvm::cl::value_desc("name=value"),
                                      llvm::cl::desc("Fix a param at compile time")};
  llvm::cl::opt<bool> reproducible{"reproducible",
                                   llvm::cl::desc("Warn of what cannot be made reproducible")};
  llvm::cl::opt<bool> library{"library", llvm::cl::desc("Have a host program steer the run")};
  llvm::cl::opt<std::string> path{"spec-path", llvm::cl::desc("Where the input would be saved")};
  llvm::cl::opt<bool> marks{"mark-statements",
                            llvm::cl::desc("Mark each statement, and keep each file's text")};
  llvm::cl::opt<std::string> imports{"imports",
                                     llvm::cl::desc("A JSON file of the imports' texts, by name")};
};

Defines readDefines(const Options &options, const Sources &sources, Reporter &reporter) {
  Defines defines;
  for (StringRef define : options.defines) {
    auto [name, value] = define.split('=');
    if (define.contains('='))
      defines[normalised(name.trim().str())] = value;
    else
      reporter.report({&sources.specFile()}, tag::define,
                      "expected 'name=value', not " + quote(define));
  }
  return defines;
}

std::optional<SavedImports> readImports(const Options &options) {
  if (options.imports.empty())
    return std::nullopt;
  const llvm::ExitOnError require("--imports: ");
  const auto file = require(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(options.imports)));
  return require(llvm::json::parse<SavedImports>(file->getBuffer()));
}

/// Records what the manifest says of the spec as a whole.
void describeSpec(ModuleOp module, const Sources &sources, bool keepsTexts) {
  Builder builder(module.getContext());
  const SourceFile &spec = sources.specFile();
  SmallVector<StringRef> files, texts;
  for (const SourceFile &file : sources.files)
    if (!file.isPrelude) {
      files.push_back(file.name);
      texts.push_back(file.text);
    }
  module->setAttr("fusion.name",
                  builder.getStringAttr(std::filesystem::path(spec.name).stem().string()));
  module->setAttr("fusion.description", builder.getStringAttr(sources.description()));
  module->setAttr("fusion.source", builder.getStringAttr(transcriptOf(sources)));
  module->setAttr("fusion.files", builder.getStrArrayAttr(files));
  if (keepsTexts)
    module->setAttr("fusion.texts", builder.getStrArrayAttr(texts));
}

/// Null if the spec is refused.
OwningOpRef<ModuleOp> importSpec(const Sources &sources, MLIRContext *context,
                                 const Options &options, Reporter &reporter, Index *index) {
  context->loadDialect<field::FieldDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(locationOf(context, {&sources.specFile(), 1, 1}));
  describeSpec(*module, sources, options.marks);
  try {
    buildProgram(*module, sources,
                 {readDefines(options, sources, reporter), options.library, index, options.marks},
                 reporter);
    if (reporter.diagnostics.empty())
      checkMethods(*module, options.reproducible, sources, reporter);
  } catch (const Exhausted &) {
    module = nullptr;
  }
  return reporter.diagnostics.refuses() ? nullptr : std::move(module);
}

/// Calls `use(sources, reporter)` on a stack that holds the deepest formulas that the checks allow.
void withSources(llvm::SourceMgr &manager, const Options &options,
                 function_ref<void(const Sources &, Reporter &)> use) {
  constexpr unsigned stackBytes = 256U << 20U;
  const llvm::MemoryBuffer &buffer = *manager.getMemoryBuffer(manager.getMainFileID());
  const std::string path =
      options.path.empty() ? buffer.getBufferIdentifier().str() : options.path.getValue();
  llvm::thread(std::optional(stackBytes), [&] {
    Reporter reporter;
    use(Sources(reporter, path, buffer.getBuffer(), readImports(options)), reporter);
  }).join();
}

} // namespace

void registerImport() {
  static Options options;
  static TranslateToMLIRRegistration import(
      "import-fus", "Check a spec and translate it to the field dialect",
      [](llvm::SourceMgr &manager, MLIRContext *context) -> OwningOpRef<Operation *> {
        OwningOpRef<ModuleOp> module;
        withSources(manager, options, [&](const Sources &sources, Reporter &reporter) {
          module = importSpec(sources, context, options, reporter, nullptr);
          llvm::errs() << reporter.diagnostics.text();
        });
        return module;
      });
  static TranslateRegistration index(
      "index-fus", "Print a spec's names and diagnostics as JSON",
      [](const std::shared_ptr<llvm::SourceMgr> &manager, raw_ostream &out, MLIRContext *context) {
        withSources(*manager, options, [&](const Sources &sources, Reporter &reporter) {
          Index names;
          importSpec(sources, context, options, reporter, &names);
          out << llvm::json::Value(
              llvm::json::Object{{"symbols", std::move(names.symbols)},
                                 {"diagnostics", llvm::json::Array(reporter.diagnostics.all())}});
        });
        return success();
      });
}

} // namespace fusion::frontend
