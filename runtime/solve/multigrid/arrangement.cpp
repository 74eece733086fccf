#include "solve/multigrid/arrangement.h"

#include "comm/packing.h"

namespace fusion::solve::multigrid {
namespace {

/// Shorter rows spend their time getting started.
constexpr Index short_row = 96;
/// Whole systems are dealt out unless the busiest rank would get this many times its share.
constexpr double worst_balance = 1.34;

} // namespace

Dims coupled_dims(const System &system) {
  const Unknown &unknown = system.unknowns[0];
  Dims coupled;
  for (int dim = 0; dim < unknown.rank(); ++dim)
    coupled[dim] = system.along(unknown.dims[dim].axis).coupling != Coupling::none;
  return coupled;
}

Arrangement::Arrangement(const System &system, Domain &domain, Dims coupled)
    : coupled(coupled), dims{-1, -1, -1}, frame{Mesh({1, 1, 1}, {})}, system(system),
      domain(domain) {
  order_axes();
  for (int axis = 0; axis < 3; ++axis)
    if (dims[axis] >= 0)
      describe_axis(axis);
  divide();
}

/// The order of the array, but for a short last dimension. It does not depend on the split.
void Arrangement::order_axes() {
  const Box inside = system.inside_walls(unknown());
  const auto size = [&](int dim) { return inside[dim].end; };
  std::vector<int> order;
  for (int dim = 0; dim < unknown().rank(); ++dim)
    if (coupled[dim])
      order.push_back(dim);
  if (order.empty())
    return;
  const auto longest = std::ranges::max_element(order, {}, size);
  if (size(order.back()) < short_row && size(*longest) >= 2 * size(order.back()))
    std::rotate(longest, longest + 1, order.end());
  dims[2] = order.back();
  std::copy(order.begin(), order.end() - 1, dims.begin());
}

void Arrangement::describe_axis(int axis) {
  const OperatorDim &dim = unknown().dims[dims[axis]];
  const Interval inside = system.inside_walls(unknown())[dims[axis]];
  const Index n = frame.mesh.n[axis] = inside.end;
  const bool wraps = frame.mesh.wraps[axis] = system.axis(dim.axis).wraps();
  frame.has_low_wall[axis] = inside.begin > 0;
  for (const int step : {-1, 1}) {
    const Index index = step < 0 ? 0 : n - 1;
    Fold &fold = frame.folds[axis][step > 0];
    if (wraps && n > 1)
      fold = {step, 1};
    else if (const auto image = system.fold(dim, index + step); image && index >= inside.begin)
      fold = {static_cast<int>(image->index - index), image->sign};
  }
  int &reach = frame.reach[axis];
  for (const Term &term : unknown().terms)
    reach = std::max(reach, static_cast<int>(std::abs(term.offsets[dims[axis]])));
  for (int past = 0; past < reach; ++past)
    for (const bool high : {false, true})
      frame.images[axis][high].push_back(
          system.fold(dim, high ? n + past : -1 - past).value_or(Image{0, 0}));
}

Cut Arrangement::cut(int dim, int rank) const {
  return domain.grid(unknown().layout).along(unknown().dims[dim].axis, rank);
}

void Arrangement::divide() {
  for (const int dim : dims)
    team_size *= dim < 0 ? 1 : cut(dim, 0).parts;
  Mesh &mesh = frame.mesh;
  mesh.spread(1);
  if (team_size == 1)
    return;
  const int useful = mesh.useful_ranks(team_size);
  const Box owned = System::share_of(domain, unknown(), 0).owned;
  double best = worst_balance * team_size / useful;
  for (int dim = 0; dim < unknown().rank(); ++dim) {
    const Index systems = owned[dim].size(), most = (systems + team_size - 1) / team_size;
    if (const double balance = static_cast<double>(most * team_size) / systems;
        !coupled[dim] && balance < best) {
      best = balance;
      dealt_dim = dim;
    }
  }
  if (dealt_dim >= 0)
    return;
  mesh.spread(useful);
  // If the layout has slabs already, nothing need move.
  if (useful == team_size && cut(dims[0], 0).parts == team_size) {
    Mesh at_home = mesh;
    for (int part = 0; part < team_size; ++part)
      at_home.cuts[part] = system.axis(unknown().dims[dims[0]].axis).share(team_size, part).begin;
    if (at_home.is_well_spread())
      mesh = at_home;
  }
}

int Arrangement::first_of_team(int rank) const {
  int first = rank;
  for (const int dim : dims)
    first -= dim < 0 ? 0 : cut(dim, rank).part * cut(dim, rank).stride;
  return first;
}

int Arrangement::place_in_team(int rank) const {
  int place = 0;
  for (const int dim : dims) {
    if (dim < 0)
      continue;
    const Cut own = cut(dim, rank);
    int faster = 1;
    for (const int other : dims)
      faster *= other >= 0 && cut(other, rank).stride < own.stride ? cut(other, rank).parts : 1;
    place += own.part * faster;
  }
  return place;
}

Box Arrangement::batch_of(int rank) const {
  const Box inside = system.inside_walls(unknown());
  Box box = System::share_of(domain, unknown(), rank).owned;
  for (int dim = 0; dim < unknown().rank(); ++dim)
    box[dim] = coupled[dim] ? Interval{0, 1} : intersect(box[dim], inside[dim]);
  if (dealt_dim >= 0) {
    const Interval all = box[dealt_dim], own = portion(all.size(), team_size, place_in_team(rank));
    box[dealt_dim] = {all.begin + own.begin, all.begin + own.end};
  }
  return box;
}

Box Arrangement::box_of(int rank) const {
  Box box = batch_of(rank);
  for (int axis = 0; axis < 3; ++axis)
    if (dims[axis] >= 0)
      box[dims[axis]] = {0, frame.mesh.n[axis]};
  if (shares_systems() && dims[0] >= 0)
    box[dims[0]] = frame.mesh.slab(place_in_team(rank));
  else if (shares_systems() && place_in_team(rank) > 0)
    box[dims[2]] = {0, 0};
  return box;
}

} // namespace fusion::solve::multigrid
