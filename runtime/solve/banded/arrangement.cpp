#include "solve/banded/arrangement.h"

#include "solve/backend.h"
#include "spectral/multiplier.h"

#include <fmt/format.h>

namespace fusion::solve::banded {

using spectral::hull;

void place(const Batch &batch, Index number, Index *point) {
  for (int dim = batch.rank - 1; dim >= 0; number /= batch.box[dim--].size())
    point[batch.axes[dim]] = batch.box[dim].begin + number % batch.box[dim].size();
}

Arrangement::Arrangement(const System &system, bool transformed) : system(system) {
  sort_axes(transformed);
  for (const Unknown &unknown : system.unknowns) {
    refuse_filters(unknown.terms);
    add_member(unknown);
  }
  refuse_large_blocks();
  number_slots();
  extent = {0, 0};
  for (const Member &member : members)
    extent = hull(extent, member.line);
  blocks = extent.size();
  for (int unknown = 0; unknown < std::ssize(members); ++unknown) {
    members[unknown].stretches = reads[{unknown, unknown, 0}] =
        find_stretches({unknown, unknown, 0});
    admit(unknown, system.unknowns[unknown].terms, false);
  }
  lower = std::min(lower, std::max<Index>(rows() - 1, 0));
  upper = std::min(upper, std::max<Index>(rows() - 1, 0));
}

void Arrangement::sort_axes(bool transformed) {
  for (const OperatorDim &dim : system.unknowns[0].dims) {
    const SystemAxis &along = system.along(dim.axis);
    const Axis &axis = system.axis(dim.axis);
    if (transformed && along.circulant)
      modal_axes.push_back(dim.axis);
    if (is_modal(dim.axis) || along.coupling == Coupling::none)
      whole.add(dim.axis, {0, axis.count(dim.points)});
    else if (along.coupling == Coupling::shifts &&
             (line_axis < 0 || axis.size() > system.axis(line_axis).size()))
      line_axis = dim.axis;
  }
  if (!modal_axes.empty() && !system.is_complex()) {
    halved_axis = modal_axes.back();
    whole.box[whole.dim_along(halved_axis)].end = system.axis(halved_axis).size() / 2 + 1;
  }
  solved = whole;
  for (int dim = 0; dim < whole.rank; ++dim) {
    Interval inside{0, 0};
    for (const Unknown &unknown : system.unknowns)
      inside = hull(inside, system.inside_walls(unknown)[unknown.dim_along(whole.axes[dim])]);
    solved.box[dim] = intersect(whole.box[dim], inside);
  }
}

void Arrangement::add_member(const Unknown &unknown) {
  Member &member = members.emplace_back();
  member.line = {0, 1};
  const Box inside = system.inside_walls(unknown);
  for (int dim = 0; dim < unknown.rank(); ++dim) {
    const int axis = unknown.dims[dim].axis;
    if (axis == line_axis) {
      member.line = inside[dim];
    } else if (is_in_block(axis)) {
      member.dims.push_back(dim);
      member.points.add(axis, inside[dim]);
    } else if (inside[dim].size() < solved.box[solved.dim_along(axis)].size()) {
      member.own_walls.push_back(axis);
    }
  }
  block_size += member.points.count();
}

/// Unknowns take turns, so that those which read each other in place stay near the diagonal.
void Arrangement::number_slots() {
  for (int slot = 0, turn = 0; slot < block_size; ++turn)
    for (Member &member : members)
      if (turn < member.points.count())
        member.slots.push_back(slot++);
}

bool Arrangement::mixes_slots(const Link &link) const {
  return std::ranges::any_of(link.axes, [&](int axis) {
    return is_in_block(axis) && std::ranges::count(system.axes, axis, &SystemAxis::axis) > 0;
  });
}

void Arrangement::refuse_large_blocks() const {
  if (block_size <= largest_block)
    return;
  const std::function<bool(const Term &)> couples = [&](const Term &term) {
    if (const Link *link = system.link_of(term))
      return mixes_slots(*link) || std::ranges::any_of(link->terms, couples);
    return std::ranges::any_of(members[term.source].dims,
                               [&](int dim) { return term.offsets[dim] != 0; });
  };
  const auto culprit = [&] {
    for (const Unknown &unknown : system.unknowns)
      if (const auto term = std::ranges::find_if(unknown.terms, couples);
          term != unknown.terms.end())
        return term->name;
    return system.unknowns.back().name;
  };
  throw Failure{Failure::misfit,
                fmt::format("'{}' makes blocks of {} coupled points, and the most is {}", culprit(),
                            block_size, largest_block)};
}

void Arrangement::refuse_filters(const std::vector<Term> &terms) const {
  for (const Term &term : terms)
    if (const Link *link = system.link_of(term)) {
      for (const int axis : link->axes)
        if (link->kind == LinkKind::filter && !is_modal(axis))
          throw Failure{Failure::misfit,
                        fmt::format("'{}' filters along '{}', which the method cannot transform",
                                    term.name, system.axis(axis).name)};
      refuse_filters(link->terms);
    }
}

Index Arrangement::lowest_mode(int axis) const {
  return axis == halved_axis ? 0 : -(system.axis(axis).size() / 2);
}

bool Arrangement::has_gaps() const {
  return std::ranges::any_of(members,
                             [&](const Member &member) { return member.line.size() < blocks; });
}

Index Arrangement::block_of(Index index) const {
  if (line_axis < 0 || !system.axis(line_axis).wraps())
    return index - extent.begin;
  return 2 * index < blocks ? 2 * index : 2 * (blocks - index) - 1;
}

Arrangement::Read Arrangement::read_of(int unknown, const Term &term) const {
  const int dim = system.unknowns[term.source].dim_along(line_axis);
  return {unknown, term.source, dim < 0 ? 0 : term.offsets[dim]};
}

const std::vector<Stretch> &Arrangement::stretches(int unknown, const Term &term) const {
  return reads.at(read_of(unknown, term));
}

std::vector<Stretch> Arrangement::find_stretches(const Read &read) const {
  const auto [reader, source, offset] = read;
  const Interval points = members[reader].line, inside = members[source].line;
  const Unknown &shape = system.unknowns[source];
  std::vector<Stretch> found;
  for (Index index = points.begin; index < points.end; ++index) {
    std::optional<Image> image = Image{index + offset, 1};
    if (image->index < inside.begin || image->index >= inside.end)
      image = system.fold(shape.dims[shape.dim_along(line_axis)], image->index);
    if (!image)
      continue;
    const Stretch next = {
        index, 1, block_of(index), 0, block_of(image->index) - block_of(index), image->sign};
    Stretch *last = found.empty() ? nullptr : &found.back();
    if (last && last->first + last->count == index && last->distance == next.distance &&
        last->sign == next.sign &&
        (last->count == 1 || last->block + last->count * last->step == next.block))
      last->step = (next.block - last->block) / last->count++;
    else
      found.push_back(next);
  }
  return found;
}

std::optional<Landing> Arrangement::landing(const Term &term, const Index *point) const {
  const Member &member = members[term.source];
  Index number = 0;
  double sign = 1;
  for (int own = 0; own < member.points.rank; ++own) {
    const OperatorDim &dim = system.unknowns[term.source].dims[member.dims[own]];
    const std::optional<Image> image =
        system.fold(dim, point[dim.axis] + term.offsets[member.dims[own]]);
    if (!image)
      return std::nullopt;
    number = number * member.points.box[own].size() + image->index - member.points.box[own].begin;
    sign *= image->sign;
  }
  return Landing{member.slots[number], sign};
}

Interval Arrangement::slot_distances(int unknown, const Term &term, bool mixed) const {
  const std::vector<int> &own = members[unknown].slots, &other = members[term.source].slots;
  if (own.empty() || other.empty())
    return {0, 0};
  if (mixed)
    return {other.front() - own.back(), other.back() - own.front() + 1};
  Interval distances{0, 0};
  std::vector<Index> point(system.domain().axes.size());
  for (Index number = 0; number < std::ssize(own); ++number) {
    place(members[unknown].points, number, point.data());
    if (const std::optional<Landing> end = landing(term, point.data()))
      distances = hull(distances, {end->slot - own[number], end->slot - own[number] + 1});
  }
  return distances;
}

void Arrangement::admit(int unknown, const std::vector<Term> &terms, bool mixed) {
  for (const Term &term : terms) {
    if (const Link *link = system.link_of(term)) {
      admit(unknown, link->terms, mixed || mixes_slots(*link));
      continue;
    }
    const auto [read, is_new] = reads.try_emplace(read_of(unknown, term));
    if (is_new)
      read->second = find_stretches(read->first);
    const Interval slots = slot_distances(unknown, term, mixed);
    for (const Stretch &stretch : read->second)
      if (!slots.empty()) {
        lower = std::max(lower, -(stretch.distance * block_size + slots.begin));
        upper = std::max(upper, stretch.distance * block_size + slots.end - 1);
      }
  }
}

} // namespace fusion::solve::banded
