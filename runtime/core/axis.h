// An axis: its points, coordinates and weights, and how its slots are dealt out.
#pragma once

#include "core/quadrature.h"

#include <optional>
#include <string>

namespace fusion {

class Axis {
public:
  /// `a` and `b` matter only to the kinds that have two ends. Bad values are thrown as errors.
  Axis(Text name, AxisKind kind, double a, double b, Index n, Site site);
  /// The modes of `base`, up to `most` if that is given.
  Axis(Text name, AxisKind kind, const Axis &base, std::optional<Index> most, Site site);

  bool wraps() const { return kind == AxisKind::periodic; }
  bool has_walls() const { return kind == AxisKind::nodes || kind == AxisKind::cells; }
  /// Whether the first and last points of a location lie on walls.
  bool on_walls(Points points) const {
    return kind == (points == Points::whole ? AxisKind::nodes : AxisKind::cells);
  }

  Index size() const { return n; }
  Index count(Points points) const;
  Index slots() const { return n + (kind == AxisKind::cells); }
  /// The slots that are dealt out evenly: on an axis with walls, all but the last.
  Index dealt() const { return slots() - has_walls(); }
  double length() const { return b - a; }
  double spacing() const;

  /// An index brought into range on a periodic axis, and else unchanged.
  Index wrap(Index index) const { return wraps() ? (index % n + n) % n : index; }
  Index mode(Index index) const { return index + lowest_mode; }
  double coordinate(Points points, Index index) const;
  /// The weight of `integral`: one on the axes that it refuses, and zero past an end.
  double weight(Points points, Index index) const;
  double total_weight() const;

  /// The slots of one of `parts`. Larger shares come first, and empty ones last. The slot that may
  /// hold no point stays with the one before it, so that its ghost never needs a message.
  Interval share(int parts, int part) const;
  /// The part whose share holds a slot.
  int owner(int parts, Index slot) const;

  std::string name;
  AxisKind kind;

private:
  bool is_uniform() const { return wraps() || has_walls(); }

  Index n;
  double a, b; ///< A mode axis has those of its base.
  Index lowest_mode = 0;
  Quadrature rule;
};

} // namespace fusion
