// The facts about a program that its templates need.
#include "Dialect/Field/Marks.h"
#include "Dialect/Field/Steering.h"
#include "Emit/Emit.h"

#include "llvm/Support/JSON.h"

namespace fusion::emit {

static StringRef paramType(Type type) {
  if (isa<field::TextType>(type))
    return "text";
  if (isa<field::ListType>(type))
    return "list";
  if (type.isF64())
    return "real";
  return type.isInteger(1) ? "boolean" : "integer";
}

/// A file's name need not be UTF-8, but JSON must be.
static std::string textOf(Attribute attribute) {
  auto text = dyn_cast_or_null<StringAttr>(attribute);
  return text ? llvm::json::fixUTF8(text.getValue()) : "";
}

// NOLINTNEXTLINE(misc-no-recursion): the front end nests two deep.
static llvm::json::Value toJSON(Attribute attribute) {
  if (auto flag = dyn_cast_or_null<BoolAttr>(attribute))
    return flag.getValue();
  if (auto number = dyn_cast_or_null<IntegerAttr>(attribute))
    return number.getInt();
  if (auto entries = dyn_cast_or_null<DictionaryAttr>(attribute)) {
    llvm::json::Object object;
    for (NamedAttribute entry : entries)
      object[entry.getName().getValue()] = toJSON(entry.getValue());
    return object;
  }
  if (isa_and_nonnull<StringAttr>(attribute))
    return textOf(attribute);
  llvm::json::Array list;
  if (attribute)
    for (Attribute item : cast<ArrayAttr>(attribute))
      list.push_back(toJSON(item));
  return list;
}

static llvm::json::Array fieldsOf(ModuleOp module) {
  llvm::json::Array fields;
  for (auto state : module.getOps<field::StateOp>()) {
    if (state.getRole() != field::Role::field)
      continue;
    Type element = field::elementOf(state.getType());
    fields.emplace_back(
        llvm::json::Object{{"name", state.getSymName()},
                           {"type", isa<ComplexType>(element) ? "complex" : paramType(element)},
                           {"axes", toJSON(state.getOrder())}});
  }
  return fields;
}

static llvm::json::Array statementsOf(ModuleOp module) {
  const SymbolTable symbols(module);
  llvm::json::Array statements;
  for (const field::MarkedStatement &statement : field::markedStatements(module))
    statements.emplace_back(
        llvm::json::Object{{"file", textOf(statement.place().getFilename())},
                           {"line", statement.place().getLine()},
                           {"column", statement.place().getColumn()},
                           {"has_results", !statement.targets(symbols).empty()}});
  return statements;
}

LogicalResult printManifest(ModuleOp module, raw_ostream &out) {
  llvm::json::Array params;
  module.walk([&](field::ParamOp param) {
    params.emplace_back(llvm::json::Object{{"name", param.getName()},
                                           {"type", paramType(param.getType())},
                                           {"spelling", param.getSpelling()},
                                           {"comment", param.getComment()},
                                           {"fixed", param.getFixed()}});
  });
  llvm::json::Object manifest{{"fields", fieldsOf(module)}, {"params", std::move(params)}};
  for (StringRef key : {"files", "routines", "pipelines"})
    manifest[key] = toJSON(module->getAttr(("fusion." + key).str()));
  for (StringRef key : {"texts", "capture", "inputs"})
    if (Attribute facts = module->getAttr(("fusion." + key).str()))
      manifest[key] = toJSON(facts);
  if (module->hasAttr("fusion.texts"))
    manifest["statements"] = statementsOf(module);
  for (StringRef key : {"name", "description", "source"})
    manifest[key] = textOf(module->getAttr(("fusion." + key).str()));
  manifest["has_steps"] = field::hasTimeLoop(module);
  manifest["steered_by_arrays"] = field::isSteeredByArrays(module);
  out << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(manifest)));
  return success();
}

} // namespace fusion::emit
