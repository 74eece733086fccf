#include "Frontend/Reporter.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace fusion::frontend {

bool attempt(llvm::function_ref<void()> action) {
  try {
    action();
    return true;
  } catch (const Refusal &) {
    return false;
  }
}

Reporter::Call::Call(Reporter &reporter, ast::Name callee) : reporter(reporter) {
  reporter.calls.push_back(std::move(callee));
}

Place Reporter::visible(Place place) const {
  for (auto call = calls.rbegin(); place.file->isPrelude && call != calls.rend(); ++call)
    place = call->place;
  return place;
}

void Reporter::report(Place place, Tag tag, std::string message, Notes notes) {
  constexpr unsigned mostCalls = 3;
  llvm::erase_if(notes,
                 [](const Note &note) { return note.place.file && note.place.file->isPrelude; });
  unsigned shown = 0;
  for (const ast::Name &call : llvm::reverse(calls))
    if (!call.place.file->isPrelude && shown++ < mostCalls)
      notes.emplace_back(call.place, "in this call of " + quote(call.text));
  diagnostics.add({visible(place), tag, std::move(message), std::move(notes)});
}

void Reporter::fail(Place place, Tag tag, std::string message, Notes notes) {
  report(place, tag, std::move(message), std::move(notes));
  if (diagnostics.size() >= Diagnostics::most)
    throw Exhausted();
  throw Refusal();
}

void Reporter::spend(Place place) {
  constexpr unsigned budget = 1'000'000;
  if (++work <= budget)
    return;
  report(place, tag::tooLarge, "the spec is too large once its calls are written out",
         {"store a part of the formula in a field, or use 'repeat' for repeated statements"});
  throw Exhausted();
}

Notes suggest(std::string_view word, llvm::ArrayRef<std::string> candidates) {
  // Two neighbours that are swapped count as one edit, and a change of case as none.
  auto distance = [&](const std::string &candidate) {
    unsigned edits = llvm::StringRef(word).edit_distance_insensitive(candidate);
    bool swapped = edits == 2 && std::ranges::is_permutation(word, candidate);
    return swapped ? 1U : edits;
  };
  const std::string *best = nullptr;
  std::size_t least = (word.size() + 1) / 3 + 1;
  for (const std::string &candidate : candidates) {
    unsigned edits = distance(candidate);
    if (edits < least || (best && edits == least && candidate.size() < best->size())) {
      least = edits;
      best = &candidate;
    }
  }
  return best ? Notes{"did you mean " + quote(*best) + "?"} : Notes();
}

std::string alternatives(llvm::ArrayRef<std::string> words) {
  std::string text;
  for (auto [index, word] : llvm::enumerate(words)) {
    if (index > 0)
      text += index + 1 == words.size() ? " or " : ", ";
    text += quote(word);
  }
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

unsigned choose(Reporter &reporter, const ast::Name &word, std::string_view what,
                llvm::ArrayRef<std::string> choices) {
  const std::string *found = llvm::find(choices, word.text);
  if (found != choices.end())
    return found - choices.begin();
  Notes notes = suggest(word.text, choices);
  notes.emplace_back("choose " + alternatives(choices));
  reporter.fail(word.place, tag::unknownChoice,
                "unknown " + std::string(what) + " " + quote(word.text), notes);
}

} // namespace fusion::frontend
