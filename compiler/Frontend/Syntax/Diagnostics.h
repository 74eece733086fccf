// The errors found in a spec, and their printed form.
#pragma once

#include "Frontend/Syntax/Source.h"

#include <map>
#include <tuple>
#include <utility>
#include <vector>

namespace fusion::frontend {

/// The kind of an error. Each has an entry in `docs/errors.md`.
struct Tag {
  std::string_view text;
  std::string_view severity = "error";
};

namespace tag {
constexpr Tag arguments{"arguments"};
constexpr Tag axisKind{"axis-kind"};
constexpr Tag badValue{"bad-value"};
constexpr Tag boundary{"boundary"};
constexpr Tag changingFormula{"changing-formula"};
constexpr Tag define{"define"};
constexpr Tag duplicate{"duplicate"};
constexpr Tag encoding{"encoding"};
constexpr Tag evolve{"evolve"};
constexpr Tag extraAxis{"extra-axis"};
constexpr Tag import{"import"};
constexpr Tag location{"location"};
constexpr Tag notAffine{"not-affine"};
constexpr Tag notFixed{"not-fixed"};
constexpr Tag notReproducible{"not-reproducible", "warning"};
constexpr Tag notScalar{"not-scalar"};
constexpr Tag pastEnd{"past-end"};
constexpr Tag shift{"shift"};
constexpr Tag solve{"solve"};
constexpr Tag stencil{"stencil"};
constexpr Tag syntax{"syntax"};
constexpr Tag tooLarge{"too-large"};
constexpr Tag transform{"transform"};
constexpr Tag type{"type"};
constexpr Tag unknownChoice{"unknown-choice"};
constexpr Tag unknownName{"unknown-name"};
constexpr Tag wrongKind{"wrong-kind"};
} // namespace tag

/// A reason or a remedy. Without a place of its own, it is shown at its error's.
struct Note {
  Note(const char *message) : message(message) {}
  Note(std::string message) : message(std::move(message)) {}
  Note(Place place, std::string message) : place(place), message(std::move(message)) {}

  Place place;
  std::string message;
};

using Notes = std::vector<Note>;

struct Diagnostic {
  Place place;
  Tag tag;
  std::string message;
  Notes notes;
};

class Diagnostics {
public:
  /// So many are shown, and then the checks may stop.
  static constexpr std::size_t most = 200;

  /// Keeps an error, unless the same was said at the same place.
  void add(Diagnostic error);

  bool empty() const { return errors.empty(); }
  /// Whether any is more than a warning.
  bool refuses() const;

  std::size_t size() const { return errors.size(); }
  /// All the errors, in the order of the source.
  std::vector<Diagnostic> all() const;
  std::string text() const;

private:
  std::map<std::tuple<unsigned, unsigned, unsigned, std::string>, Diagnostic> errors;
};

} // namespace fusion::frontend
