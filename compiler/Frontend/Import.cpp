#include "Frontend/Import.h"

#include "Dialect/Field/Field.h"
#include "Frontend/Misfits.h"
#include "Frontend/Program/Declarations.h"
#include "Frontend/Terms/Emitter.h"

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

/// Records what the manifest says of the spec as a whole.
void describeSpec(ModuleOp module, const Sources &sources) {
  Builder builder(module.getContext());
  const SourceFile &spec = sources.specFile();
  SmallVector<StringRef> files;
  for (const SourceFile &file : sources.files)
    if (!file.isPrelude)
      files.push_back(file.name);
  module->setAttr("fusion.name",
                  builder.getStringAttr(std::filesystem::path(spec.name).stem().string()));
  module->setAttr("fusion.description", builder.getStringAttr(sources.description()));
  module->setAttr("fusion.source", builder.getStringAttr(spec.text));
  module->setAttr("fusion.files", builder.getStrArrayAttr(files));
}

OwningOpRef<ModuleOp> importSpec(const llvm::MemoryBuffer &buffer, MLIRContext *context,
                                 const Options &options) {
  Reporter reporter;
  Sources sources(reporter, buffer.getBufferIdentifier().str(), buffer.getBuffer());
  OwningOpRef<ModuleOp> module = ModuleOp::create(locationOf(context, {&sources.specFile(), 1, 1}));
  describeSpec(*module, sources);
  try {
    buildProgram(*module, sources, readDefines(options, sources, reporter), reporter);
    if (reporter.diagnostics.empty())
      checkMethods(*module, options.reproducible, sources, reporter);
  } catch (const Exhausted &) {
    module = nullptr;
  }
  llvm::errs() << reporter.diagnostics.text();
  return reporter.diagnostics.refuses() ? nullptr : std::move(module);
}

} // namespace

void registerImport() {
  static Options options;
  static TranslateToMLIRRegistration registration(
      "import-fus", "Check a spec and translate it to the field dialect",
      [](llvm::SourceMgr &manager, MLIRContext *context) -> OwningOpRef<Operation *> {
        context->loadDialect<field::FieldDialect>();
        // Formulas are walked by recursion. This stack holds the deepest that the checks allow.
        constexpr unsigned stackBytes = 256U << 20U;
        OwningOpRef<ModuleOp> module;
        llvm::thread(std::optional(stackBytes), [&] {
          module = importSpec(*manager.getMemoryBuffer(manager.getMainFileID()), context, options);
        }).join();
        return module;
      });
}

} // namespace fusion::frontend
