// How the checks report an error and give up the item that holds it.
#pragma once

#include "Frontend/Syntax/Parse.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace fusion::frontend {

/// Thrown once an error is reported, or where going on would only echo an earlier one.
struct Refusal {};

/// Thrown when the spec expands beyond all reason. Nothing more is checked.
struct Exhausted {};

/// Runs `action`, and says whether it ended without a refusal.
bool attempt(llvm::function_ref<void()> action);

class Reporter {
public:
  /// While it lives, errors say that they arose in this call of a function or pipeline.
  class Call {
  public:
    Call(Reporter &reporter, ast::Name callee);
    ~Call() { reporter.calls.pop_back(); }
    Call(const Call &) = delete;
    Call &operator=(const Call &) = delete;

  private:
    Reporter &reporter;
  };

  void report(Place place, Tag tag, std::string message, Notes notes = {});
  [[noreturn]] void fail(Place place, Tag tag, std::string message, Notes notes = {});

  /// The place itself, or for one in the prelude, the user's call that led there.
  Place visible(Place place) const;

  /// Counts one unit of work, so that no spec can make the compiler run for ever.
  void spend(Place place);

  Diagnostics diagnostics;
  Doubts doubts;

private:
  std::vector<ast::Name> calls;
  unsigned work = 0;
};

/// A note "did you mean ...?" with the nearest of the candidates, if one is near enough.
Notes suggest(std::string_view word, llvm::ArrayRef<std::string> candidates);

/// `'a', 'b' or 'c'`
std::string alternatives(llvm::ArrayRef<std::string> words);

/// `1 argument`, `2 arguments`
std::string counted(std::size_t count, std::string_view noun);

/// The position of `word` among `choices`. `what` is a noun for the error if it is not there.
unsigned choose(Reporter &reporter, const ast::Name &word, std::string_view what,
                llvm::ArrayRef<std::string> choices);

/// The case of one of the dialect's enumerations that `word` spells.
template <class Enum>
Enum chooseCase(Reporter &reporter, const ast::Name &word, std::string_view what, Enum first,
                Enum last) {
  std::vector<std::string> choices;
  for (auto value = static_cast<unsigned>(first); value <= static_cast<unsigned>(last); ++value)
    choices.push_back(stringifyEnum(static_cast<Enum>(value)).str());
  return static_cast<Enum>(static_cast<unsigned>(first) + choose(reporter, word, what, choices));
}

} // namespace fusion::frontend
