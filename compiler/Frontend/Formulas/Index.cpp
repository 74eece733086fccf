#include "Frontend/Formulas/Index.h"

namespace fusion::frontend {
namespace {

std::string describeValue(Sort sort, ArrayRef<Dim> dims) {
  if (dims.empty())
    return wordFor(sort);
  SmallVector<StringRef> halves;
  for (Dim dim : dims)
    if (dim.points == Points::Half)
      halves.push_back(dim.axis.getValue());
  return wordFor(sort) + " over " + describe(dims) + ", at " +
         (halves.empty() ? "whole points" : "half points of " + llvm::join(halves, ", "));
}

std::string listOf(ArrayRef<ast::Name> names) {
  const auto textOf = [](const ast::Name &name) { return name.text; };
  return "(" + llvm::join(llvm::map_range(names, textOf), ", ") + ")";
}

/// What there is to say besides its kind.
struct Detail {
  std::string operator()(Term term) const {
    return term ? describeValue(term->sort, term->dims) : "";
  }
  std::string operator()(const Axis *axis) const { return stringifyAxisKind(axis->kind).str(); }
  std::string operator()(const std::shared_ptr<Grid> &grid) const {
    const auto nameOf = [](const Axis *axis) { return axis->name.getValue(); };
    return "(" + llvm::join(llvm::map_range(grid->axes, nameOf), ", ") + ")";
  }
  std::string operator()(Field *field) const {
    return describeValue(field->state->sort, field->state->dims);
  }
  std::string operator()(const std::shared_ptr<Formula> &formula) const {
    return (*this)(formula->value.term);
  }
  std::string operator()(const std::shared_ptr<Function> &function) const {
    return listOf(function->tree->parameters.value_or(std::vector<ast::Name>()));
  }
  std::string operator()(const std::shared_ptr<Pipeline> &pipeline) const {
    return listOf(pipeline->tree->parameters);
  }
  std::string operator()(const Routine *routine) const {
    return listOf(routine->tree->parameters) + ": " + routine->tree->result.text;
  }
  std::string operator()(const auto & /*other*/) const { return ""; }
};

} // namespace

llvm::json::Value toJSON(Place place) {
  if (!place.file || place.file->isPrelude)
    return nullptr;
  return llvm::json::Object{{"file", llvm::json::fixUTF8(place.file->name)},
                            {"line", place.line},
                            {"column", place.column}};
}

llvm::json::Value toJSON(const Diagnostic &diagnostic) {
  llvm::json::Array notes;
  for (const Note &note : diagnostic.notes)
    notes.emplace_back(llvm::json::Object{{"place", toJSON(note.place)},
                                          {"message", llvm::json::fixUTF8(note.message)}});
  return llvm::json::Object{{"place", toJSON(diagnostic.place)},
                            {"severity", std::string(diagnostic.tag.severity)},
                            {"tag", std::string(diagnostic.tag.text)},
                            {"message", llvm::json::fixUTF8(diagnostic.message)},
                            {"notes", std::move(notes)}};
}

void Index::note(const Scope::Binding &binding, Place use) {
  const auto spotOf = [](Place place) { return Spot(place.file, place.line, place.column); };
  Entry &entry = entries
                     .try_emplace({spotOf(binding.name.place), binding.name.text},
                                  Entry{binding.name, binding.meaning})
                     .first->second;
  if (std::holds_alternative<Unknowable>(entry.meaning))
    entry.meaning = binding.meaning;
  if (use.file && !use.file->isPrelude)
    entry.uses.insert(spotOf(use));
}

void Index::settle(const Scope &top) {
  for (const auto &[key, entry] : std::exchange(entries, {})) {
    const Scope::Binding *visible = top.find(entry.name.text);
    const bool isGlobal = visible && visible->name.place.isAt(entry.name.place);
    if (!isGlobal && entry.uses.empty())
      continue;
    llvm::json::Array uses;
    for (auto [file, line, column] : entry.uses)
      uses.push_back(toJSON(Place{file, line, column}));
    const std::string kind = kindOf(entry.meaning);
    symbols.emplace_back(llvm::json::Object{{"name", entry.name.text},
                                            {"kind", kind.substr(kind.find(' ') + 1)},
                                            {"detail", std::visit(Detail(), entry.meaning)},
                                            {"global", isGlobal},
                                            {"place", toJSON(entry.name.place)},
                                            {"uses", std::move(uses)}});
  }
}

} // namespace fusion::frontend
