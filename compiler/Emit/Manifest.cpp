// The facts about a program that its templates need.
#include "Dialect/Field/Field.h"
#include "Emit/Emit.h"
#include "Emit/Steering.h"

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

LogicalResult printManifest(ModuleOp module, raw_ostream &out) {
  llvm::json::Array files, params;
  if (auto paths = module->getAttrOfType<ArrayAttr>("fusion.files"))
    for (Attribute path : paths)
      files.emplace_back(textOf(path));
  module.walk([&](field::ParamOp param) {
    params.emplace_back(llvm::json::Object{{"name", param.getName()},
                                           {"type", paramType(param.getType())},
                                           {"spelling", param.getSpelling()},
                                           {"comment", param.getComment()},
                                           {"fixed", param.getFixed()}});
  });
  llvm::json::Object manifest{{"files", std::move(files)}, {"params", std::move(params)}};
  for (StringRef key : {"name", "description", "source"})
    manifest[key] = textOf(module->getAttr(("fusion." + key).str()));
  manifest["steered_by_arrays"] = isSteeredByArrays(module);
  out << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(manifest)));
  return success();
}

} // namespace fusion::emit
