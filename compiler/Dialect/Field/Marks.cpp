#include "Dialect/Field/Marks.h"

namespace fusion::field {

static constexpr StringLiteral beginsAttrName = "fusion.begins", endsAttrName = "fusion.ends";

static void mark(OpBuilder &builder, Location loc, StringRef name) {
  arith::ConstantOp::create(builder, loc, builder.getBoolAttr(true))
      ->setAttr(name, builder.getUnitAttr());
}

void markBeginning(OpBuilder &builder, Location loc) { mark(builder, loc, beginsAttrName); }

void markEnd(OpBuilder &builder, Location loc) { mark(builder, loc, endsAttrName); }

SetVector<StateOp> MarkedStatement::targets(const SymbolTable &symbols) const {
  SetVector<StateOp> fields;
  for (Operation &op : ops())
    fields.insert_range(fieldsChangedBy(&op, symbols));
  return fields;
}

SmallVector<MarkedStatement> markedStatements(ModuleOp module) {
  SmallVector<MarkedStatement> statements;
  SmallVector<size_t> open;
  module.walk([&](arith::ConstantOp op) {
    if (op->hasAttr(beginsAttrName)) {
      open.push_back(statements.size());
      statements.push_back({op, nullptr});
    } else if (op->hasAttr(endsAttrName)) {
      statements[open.pop_back_val()].last = op;
    }
  });
  return statements;
}

void eraseMarks(ModuleOp module) {
  for (auto [first, last] : markedStatements(module)) {
    first->erase();
    last->erase();
  }
}

SetVector<StateOp> fieldsChangedBy(Operation *op, const SymbolTable &symbols) {
  SetVector<StateOp> fields;
  op->walk([&](Operation *inner) {
    if (!isa<StoreOp, RateOp, EquationOp>(inner))
      return;
    auto name = inner->getAttrOfType<FlatSymbolRefAttr>("state");
    if (auto state = symbols.lookup<StateOp>(name.getAttr()); state.getRole() == Role::field)
      fields.insert(state);
  });
  return fields;
}

} // namespace fusion::field
