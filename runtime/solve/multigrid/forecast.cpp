#include "solve/multigrid/forecast.h"

#include "comm/box_tree.h"
#include "core/strided.h"
#include "solve/multigrid/arrangement.h"
#include "solve/multigrid/level.h"

#include <set>

namespace fusion::solve::multigrid {
namespace {

/// The last blocks of the arenas are partly unused.
constexpr double slack = 1.1;
/// What a `Corrector` has after a dozen iterations.
constexpr Index corrector_vectors = 27;

/// A mirror about a point doubles that row's coupling, but not its neighbour's.
bool may_be_symmetric(const System &system) {
  return std::ranges::none_of(system.unknowns[0].dims, [&](const OperatorDim &dim) {
    return system.axis(dim.axis).on_walls(dim.points) &&
           (dim.low_rule == Rule::neumann || dim.high_rule == Rule::neumann);
  });
}

/// Of one line for each row of the first rank.
Index elements_of(const Mesh &mesh) {
  return mesh.slab(0).size() * mesh.n[1] * (mesh.line() + widest_vector / 2);
}

struct Footprint {
  Index kept, discarded;
};

Footprint hierarchy_bytes(Mesh mesh, Index offsets, bool symmetric) {
  const auto lines = [&] { return symmetric ? offsets / 2 + 1 : offsets; };
  const Budget budget = Budget::slight(mesh);
  Footprint bytes = {8 * lines() * elements_of(mesh), 0};
  while (!budget.allows(mesh)) {
    bytes.kept += 4 * (lines() + 3) * elements_of(mesh);
    offsets = std::ssize(offsets_along(mesh.extended()));
    mesh = mesh.coarsened(mesh.extended());
    bytes.kept += 4 * (symmetric ? 1 : 2) * offsets * elements_of(mesh);
    bytes.discarded += 8 * lines() * elements_of(mesh);
  }
  bytes.kept += static_cast<Index>(4 * budget.entries);
  return bytes;
}

/// The copies of the unknown, the right side and the coefficients, if the ranks must trade them.
Index cargo_bytes(const System &system, Domain &domain, const Arrangement &arrangement) {
  const Unknown &unknown = system.unknowns[0];
  const Box box = arrangement.box_of(0), owned = System::share_of(domain, unknown, 0).owned;
  const Index points = volume(unknown.rank(), box);
  if (volume(unknown.rank(), intersect(unknown.rank(), box, owned)) == points)
    return 0;
  return points * (2 * bytes_of(unknown.element) + 8 * std::ssize(unknown.terms));
}

} // namespace

Index forecast_bytes(const System &system, Domain &domain) {
  const Unknown &unknown = system.unknowns[0];
  const Arrangement arrangement(system, domain, coupled_dims(system));
  const Mesh &mesh = arrangement.frame.mesh;
  std::set<std::vector<Index>> offsets, nearest;
  for (const Term &term : unknown.terms) {
    std::vector<Index> steps = *offsets.insert(term.offsets).first;
    for (Index &step : steps)
      step = std::clamp<Index>(step, -1, 1);
    nearest.insert(steps);
  }
  auto [kept, discarded] = hierarchy_bytes(mesh, std::ssize(nearest), may_be_symmetric(system));
  Index vectors = 2;
  if (offsets != nearest) {
    kept += 8 * std::ssize(offsets) * elements_of(mesh);
    vectors += corrector_vectors;
  }
  const Index systems = volume(unknown.rank(), arrangement.batch_of(0));
  const Index bytes = systems * kept + std::max(discarded, 8 * vectors * elements_of(mesh)) +
                      cargo_bytes(system, domain, arrangement);
  return static_cast<Index>(slack * static_cast<double>(bytes));
}

} // namespace fusion::solve::multigrid
