#include "solve/multigrid/stencil.h"

#include <algorithm>

namespace fusion::solve::multigrid {

Pattern::Pattern(Mesh mesh, std::vector<Offset> given, bool symmetric)
    : mesh(std::move(mesh)), offsets(std::move(given)), symmetric(symmetric) {
  for (const Offset o : offsets)
    present[number_of(o)] = true;
  int line = 0;
  for (const Offset o : stored())
    lines[number_of(o)] = line++;
}

bool Pattern::is_star() const {
  return std::ranges::all_of(offsets, [](Offset o) { return steps_in(o) <= 1; });
}

Slot Pattern::slot(Offset o, Offset from) const {
  const bool is_mirrored = symmetric && o < centre;
  Slot slot = mesh.slot(is_mirrored ? from + o : from);
  slot.at += line_of(is_mirrored ? -o : o);
  return slot;
}

std::vector<Slot> Pattern::slots(Offset from, const OffsetTest &counts) const {
  std::vector<Slot> found;
  found.reserve(offsets.size());
  for (const Offset o : offsets)
    if (counts(o))
      found.push_back(slot(o, from));
  return found;
}

Products Pattern::products(int parity, const OffsetTest &counts) const {
  const Offset from = {0, 0, parity};
  Products found;
  found.reserve(offsets.size());
  for (const Offset o : offsets)
    if (counts(o))
      found.push_back({slot(o, from), mesh.slot(from + o)});
  return found;
}

Stencil<float> narrowed(Arena &arena, const Stencil<double> &op, double factor) {
  Stencil<float> narrow(arena, op);
  narrow.rows.build([&](Index i, Index j, float *row) {
    scale(row - 1, op.rows(i, j) - 1, factor, op.elements() + 1);
  });
  return narrow;
}

} // namespace fusion::solve::multigrid
