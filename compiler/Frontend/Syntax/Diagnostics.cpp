#include "Frontend/Syntax/Diagnostics.h"

#include <algorithm>

namespace fusion::frontend {

static std::string prefix(Place place) {
  std::string text = place.file->name;
  if (place.line != 0)
    text += ":" + std::to_string(place.line) + ":" + std::to_string(place.column);
  return text + ": ";
}

void Diagnostics::add(Diagnostic error) {
  std::tuple key(error.place.file->index, error.place.line, error.place.column, error.message);
  errors.emplace(std::move(key), std::move(error));
}

bool Diagnostics::refuses() const {
  return std::any_of(errors.begin(), errors.end(),
                     [](const auto &entry) { return entry.second.tag.severity == "error"; });
}

std::vector<Diagnostic> Diagnostics::all() const {
  std::vector<Diagnostic> list;
  list.reserve(errors.size());
  for (const auto &[key, error] : errors)
    list.push_back(error);
  return list;
}

std::string Diagnostics::text() const {
  std::string text;
  std::size_t shown = 0;
  for (const auto &[key, error] : errors) {
    if (shown++ == most)
      break;
    text += prefix(error.place) + std::string(error.tag.severity) + ": " + error.message + " [";
    text += std::string(error.tag.text) + "]\n";
    if (error.place.line != 0)
      text += excerpt(error.place);
    for (const Note &note : error.notes)
      text += prefix(note.place.file ? note.place : error.place) + "note: " + note.message + "\n";
  }
  if (size() >= most)
    text += "note: no more than " + std::to_string(most) + " errors are shown\n";
  return text;
}

} // namespace fusion::frontend
