// All that a restart needs to know of a checkpoint, apart from the points of its arrays.
#pragma once

#include "fusion/types.h"

#include <map>
#include <string>
#include <vector>

namespace fusion {

/// Rises whenever a reader of older checkpoints could misread a new one.
constexpr Index checkpoint_version = 1;

struct Manifest {
  /// One rank's points of a field, packed in a node's file.
  struct Piece {
    int node;
    Index offset;
    Box box;
  };

  struct Field {
    std::string name;
    Element element;
    std::vector<std::string> axes; ///< As a spec writes them: `x`, `y+1/2`.
    std::vector<Index> shape;
    std::vector<Piece> pieces = {};
    std::vector<std::uint64_t> words = {}; ///< The bits of a scalar, which has no pieces.
  };

  struct Axis {
    std::string kind;
    Index size;
    double first, last; ///< Coordinates of whole points.
  };

  /// A stretch of a node's file. Together they cover every byte.
  struct Span {
    int node;
    Index offset, bytes;
    std::uint64_t checksum;
  };

  const Field *find(std::string_view name) const;

  Index step = 0;
  std::string spec;
  std::map<std::string, std::string> params; ///< As a command line would give them.
  std::string changes;                       ///< What restarts have changed so far.
  std::map<std::string, Axis> axes;          ///< Those of the fields.
  std::vector<Field> fields; ///< And the parts of the clock, whose names have a dot.
  std::vector<Span> spans;
  std::map<std::string, Index> records;      ///< By output.
  std::map<std::string, std::string> tuning; ///< Choices by timing, on which bits depend.
};

bool is_clock(std::string_view name);
/// `int`, `real` and so on.
Text type_word(Element element);

std::string to_json_text(const Manifest &manifest);
/// Throws `FileFailure` for other text.
Manifest parse_manifest(const std::string &text);

} // namespace fusion
