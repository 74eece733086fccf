// Adds the outputs by which `fusionc verify` compares two builds.
#include "Dialect/Field/Passes.h"
#include "Dialect/Field/Transforms/FormulaBuilder.h"
#include "Dialect/Field/Transforms/Support.h"

namespace fusion::field {

#define GEN_PASS_DEF_OBSERVESTATE
#include "Dialect/Field/Passes.h.inc"

namespace {

struct Item {
  std::string name;
  ArrayAttr order;
  Value value;
};

/// Percent-encodes a path, since '/' separates groups in the name of an HDF5 dataset.
std::string encodePath(StringRef path) {
  std::string encoded;
  for (char c : path)
    encoded += c == '/' ? "%2F" : c == '%' ? "%25" : std::string(1, c);
  return encoded;
}

class Observer {
public:
  Observer(ModuleOp module, func::FuncOp entry) : module(module), entry(entry), symbols(module) {}

  void observeSteps(int64_t every) {
    auto loops =
        llvm::make_filter_range(entry.getOps<LoopOp>(), [](LoopOp loop) { return loop.getTime(); });
    FormulaBuilder builder(entry.front().getTerminator());
    if (!loops.empty()) {
      // The last pass reaches the exit too, so one record serves for the end as well.
      BreakUnlessOp exit = *(*loops.begin()).getBody()->getOps<BreakUnlessOp>().begin();
      builder.setInsertionPoint(exit);
      Value phase = builder.map(MapKind::mod, {step(builder), builder.integer(every)});
      Value due = builder.map(MapKind::logical_or,
                              {builder.map(MapKind::eq, {phase, builder.integer(0)}),
                               builder.map(MapKind::logical_not, exit.getCondition())});
      builder.setInsertionPointToStart(scf::IfOp::create(builder, due).thenBlock());
    }
    SmallVector<Item> items;
    for (StateOp state : module.getOps<StateOp>())
      if (state.getRole() == Role::field)
        items.push_back(itemOf(builder, state));
    record(builder, "verify.steps", items);
  }

  void observeStatements(int64_t first, int64_t last) {
    OpBuilder top(entry);
    auto sequence = StateOp::create(top, entry.getLoc(), "verify.sequence", Role::scratch,
                                    top.getI64Type(), top.getArrayAttr({}), top.getArrayAttr({}));
    unsigned outputs = 0;
    for (Operation *statement : opsInOrder(entry)) {
      if (!isa<StoreOp, EvolveOp, SolveOp>(statement) || statement->getParentOfType<EvolveOp>())
        continue;
      SetVector<StateOp> fields = fieldsChangedBy(statement);
      if (fields.empty())
        continue;
      FormulaBuilder builder(statement);
      builder.setInsertionPointAfter(statement);
      Value now = step(builder);
      Value due = builder.map(MapKind::logical_and,
                              {builder.map(MapKind::ge, {now, builder.integer(first)}),
                               builder.map(MapKind::lt, {now, builder.integer(last)})});
      builder.setInsertionPointToStart(scf::IfOp::create(builder, due).thenBlock());

      auto place = statement->getLoc()->findInstanceOf<FileLineColLoc>();
      std::string lineName = "verify.line." + encodePath(place ? place.getFilename() : StringRef());
      ArrayAttr noAxes = builder.getArrayAttr({});
      for (StateOp field : fields) {
        Value number = builder.load(sequence);
        record(builder, "verify." + std::to_string(outputs++),
               {itemOf(builder, field),
                {lineName, noAxes, builder.integer(place ? place.getLine() : 0)},
                {"verify.sequence", noAxes, number}});
        builder.store(sequence, builder.map(MapKind::add, {number, builder.integer(1)}));
      }
    }
  }

private:
  SetVector<StateOp> fieldsChangedBy(Operation *statement) {
    SetVector<StateOp> fields;
    statement->walk([&](Operation *op) {
      if (!isa<StoreOp, RateOp, EquationOp>(op))
        return;
      auto state = symbols.lookup<StateOp>(op->getAttrOfType<FlatSymbolRefAttr>("state").getAttr());
      if (state.getRole() == Role::field)
        fields.insert(state);
    });
    return fields;
  }

  Value clock(FormulaBuilder &builder, StringRef name, Type type) {
    auto state = symbols.lookup<StateOp>(name);
    return state ? builder.load(state) : builder.zero(type);
  }

  Value step(FormulaBuilder &builder) { return clock(builder, stepName, builder.getI64Type()); }

  /// What is stored on a Dirichlet wall is never read, and may differ between builds.
  Item itemOf(FormulaBuilder &builder, StateOp field) {
    Value inside = builder.offWalls(field, symbols);
    return {field.getSymName().str(), field.getOrder(),
            builder.zeroUnless(inside, builder.load(field))};
  }

  void record(FormulaBuilder &builder, StringRef name, ArrayRef<Item> items) {
    SmallVector<StringRef> names;
    SmallVector<Attribute> orders;
    SmallVector<Value> values;
    for (const Item &item : items) {
      names.push_back(item.name);
      orders.push_back(item.order);
      values.push_back(item.value);
    }
    OpBuilder top(entry);
    OutputOp::create(top, builder.getLoc(), name, name, top.getStrArrayAttr(names),
                     top.getArrayAttr(orders));
    Value now = step(builder);
    RecordOp::create(builder, name, now, clock(builder, timeName, builder.getF64Type()), values);
  }

  ModuleOp module;
  func::FuncOp entry;
  SymbolTable symbols;
};

struct ObserveState : impl::ObserveStateBase<ObserveState> {
  using ObserveStateBase::ObserveStateBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto entry = module.lookupSymbol<func::FuncOp>(entryName);
    if (!entry)
      return fail("there is no function '" + entryName + "' to observe");
    if (mode == "statements")
      return Observer(module, entry).observeStatements(first, last);
    if (mode != "steps")
      return fail("'mode' must be 'steps' or 'statements'");
    if (every < 1)
      return fail("'every' must be at least 1");
    Observer(module, entry).observeSteps(every);
  }

  void fail(const Twine &message) {
    emitError(getOperation().getLoc(), message);
    signalPassFailure();
  }
};

} // namespace
} // namespace fusion::field
