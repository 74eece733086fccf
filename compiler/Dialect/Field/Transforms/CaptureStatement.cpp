// Adds the outputs that hold one statement's inputs and results.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/StatementData.h"

#include "mlir/Pass/PassManager.h"

namespace fusion::field {

#define GEN_PASS_DEF_CAPTURESTATEMENT
#include "Dialect/Field/Passes.h.inc"

namespace {

constexpr int64_t formatVersion = 1;
constexpr StringLiteral inputsFile = "capture/inputs", resultsFile = "capture/results";

class Capturer {
public:
  Capturer(ModuleOp module, int64_t firstStep, int64_t skipped)
      : recorder(module), firstStep(firstStep), skipped(skipped),
        count(recorder.declareScalar("capture.count", Builder(module).getI64Type())) {}

  void capture(const MarkedStatement &statement, int64_t call) {
    FormulaBuilder builder(statement.first);
    const StatementData data(statement, recorder.symbols);
    const SetVector<StateOp> targets = statement.targets(recorder.symbols);
    Value due = countRun(builder);

    builder.setInsertionPointToStart(scf::IfOp::create(builder, due).thenBlock());
    SmallVector<RecordItem> items{
        {"capture.call", builder.getArrayAttr({}), builder.integer(call)}};
    for (const StatementInput &input : data.inputs) {
      LoadOp load = input.age > 0 ? input.earlierLoads.front() : LoadOp();
      items.push_back(recorder.itemOf(builder, input.state, load));
      items.back().name = input.name();
    }
    recorder.record(builder, inputsFile, items);

    builder.setInsertionPointAfter(statement.last);
    builder.setInsertionPointToStart(scf::IfOp::create(builder, due).thenBlock());
    items.clear();
    RateOp rate = statement.rate();
    for (StateOp target : targets)
      items.push_back(
          recorder.itemOf(builder, rate ? storeRate(builder, rate, recorder.symbols) : target));
    recorder.record(builder, resultsFile, items);
  }

private:
  /// Gives whether this is the run to capture.
  Value countRun(FormulaBuilder &builder) {
    Value step = recorder.step(builder);
    Value counts = builder.map(MapKind::ge, {step, builder.integer(firstStep)});
    Value earlier = builder.load(count);
    builder.store(count,
                  builder.map(MapKind::add, {earlier, builder.widen(counts, count.getType())}));
    return builder.both(counts, builder.map(MapKind::eq, {earlier, builder.integer(skipped)}));
  }

  Recorder recorder;
  int64_t firstStep, skipped;
  StateOp count;
};

/// Gives each record of the capture an output of its own, numbered in the order of the program.
void separateRecords(ModuleOp module) {
  SymbolTable symbols(module);
  llvm::StringMap<unsigned> counts;
  DenseSet<Operation *> taken;
  module.walk([&](RecordOp record) {
    auto output = symbols.lookup<OutputOp>(record.getOutput());
    const StringRef file = output.getFile().split('.').first;
    if (file != inputsFile && file != resultsFile)
      return;
    if (!taken.insert(output).second) {
      output = cast<OutputOp>(OpBuilder(module.lookupSymbol(entryName)).clone(*output));
      record.setOutput(symbols.insert(output).getValue());
    }
    const unsigned number = counts[file]++;
    output.setFile(file.str() + (number > 0 ? "." + std::to_string(number) : ""));
  });
}

/// All that a replay needs to know beside the params and the records.
DictionaryAttr describe(ModuleOp module, FileLineColLoc place, int64_t calls, int64_t step,
                        int64_t skip) {
  Builder builder(module);
  SmallVector<Attribute> defines;
  module.walk([&](ParamOp param) {
    if (param.getFixed())
      defines.push_back(builder.getStringAttr(param.getName() + "=" + param.getSpelling()));
  });
  NamedAttrList facts;
  const std::pair<StringRef, int64_t> numbers[] = {{"format_version", formatVersion},
                                                   {"line", place.getLine()},
                                                   {"column", place.getColumn()},
                                                   {"calls", calls},
                                                   {"step", step},
                                                   {"skip", skip}};
  for (auto [key, number] : numbers)
    facts.set(key, builder.getI64IntegerAttr(number));
  facts.set("file", place.getFilename());
  facts.set("defines", builder.getArrayAttr(defines));
  for (const StringRef key : {"files", "texts"})
    if (Attribute list = module->getAttr(("fusion." + key).str()))
      facts.set(key, list);
  return facts.getDictionary(module.getContext());
}

struct CaptureStatement : impl::CaptureStatementBase<CaptureStatement> {
  using CaptureStatementBase::CaptureStatementBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    const std::optional<MarkedStatement> chosen = chooseStatement(module, statement);
    if (!chosen)
      return signalPassFailure();
    Capturer capturer(module, step, skip);
    int64_t calls = 0;
    for (const MarkedStatement &copy : markedStatements(module))
      if (copy.place() == chosen->place())
        capturer.capture(copy, calls++);
    module->setAttr("fusion.capture", describe(module, chosen->place(), calls, step, skip));
    eraseMarks(module);

    // An output has one `field.record`, and each stage of an `evolve` gets a copy of those in it.
    OpPassManager stages(ModuleOp::getOperationName());
    stages.addPass(createExpandEvolve());
    if (failed(runPipeline(stages, module)))
      return signalPassFailure();
    separateRecords(module);
  }
};

} // namespace
} // namespace fusion::field
