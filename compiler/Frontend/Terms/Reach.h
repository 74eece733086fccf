// Proves that nothing is read past an end where it has no value, whatever the axes' sizes.
#pragma once

#include "Frontend/Terms/Graph.h"

namespace fusion::frontend {

/// For a term that is wanted at every point of `dims`, which cover its own.
void proveInside(Graph &graph, Place place, Term term, ArrayRef<Dim> dims);

/// For a statement or an equation, which skips the target's Dirichlet walls and whatever an
/// `interior` in its condition leaves out. `where` may be null.
void proveInsideRegion(Graph &graph, Place place, Term term, const State &target, Term where);

} // namespace fusion::frontend
