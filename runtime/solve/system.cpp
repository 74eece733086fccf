#include "solve/system.h"

#include "plan/counts.h"
#include "run/run.h"

namespace fusion::solve {
namespace {

std::vector<Term> own_terms(Items<TermShape> shapes) {
  std::vector<Term> terms;
  for (const TermShape &term : shapes)
    terms.push_back({term.name, term.source, term.offsets, term.coefficient});
  return terms;
}

Interval off_walls(const Axis &axis, const OperatorDim &dim) {
  const auto wall = [&](Rule rule) { return axis.on_walls(dim.points) && rule == Rule::dirichlet; };
  return {wall(dim.low_rule), axis.count(dim.points) - wall(dim.high_rule)};
}

} // namespace

int Unknown::dim_along(int axis) const {
  const auto found = std::ranges::find(dims, axis, &OperatorDim::axis);
  return found == dims.end() ? -1 : static_cast<int>(found - dims.begin());
}

System::System(Run &run, const SystemShape &shape, Site site)
    : run(run), site(site), axes(shape.axes), kept(shape.kept) {
  for (const UnknownShape &u : shape.unknowns)
    unknowns.push_back({u.name, u.element, u.layout, u.dims, u.mask, own_terms(u.terms)});
  for (const LinkShape &link : shape.links)
    links.push_back({link.kind, link.element, link.dims, link.axes, link.inputs, link.modes,
                     own_terms(link.terms), link.steps});
}

Domain &System::domain() const { return run.domain; }

Communicator &System::ranks() const { return run.ranks(); }

const Axis &System::axis(int number) const { return run.domain.axes[number]; }

bool System::is_reproducible() const { return run.program.reproducible; }

bool System::is_complex() const {
  return std::ranges::count(unknowns, Element::complex, &Unknown::element) > 0;
}

bool System::is_twisted() const {
  return std::ranges::any_of(links, [](const Link &link) { return link.steps != 0; });
}

const Link *System::link_of(const Term &term) const {
  return term.source < std::ssize(unknowns) ? nullptr : &links[term.source - unknowns.size()];
}

const SystemAxis &System::along(int axis) const {
  return axes.at(std::ranges::find(axes, axis, &SystemAxis::axis) - axes.begin());
}

Box System::inside_walls(const Unknown &unknown) const {
  Box box{};
  for (int dim = 0; dim < unknown.rank(); ++dim)
    box[dim] = off_walls(axis(unknown.dims[dim].axis), unknown.dims[dim]);
  return box;
}

Array System::share_of(const Unknown &unknown, int rank) const {
  return share_of(domain(), unknown, rank);
}

Array System::share_of(Domain &domain, const Unknown &unknown, int rank) {
  Array array{};
  array.name = unknown.name.c_str();
  array.element = unknown.element;
  array.layout = unknown.layout;
  array.rank = unknown.rank();
  for (int dim = 0; dim < array.rank; ++dim)
    array.dims[dim] = {unknown.dims[dim].axis, unknown.dims[dim].points, 0, 0, false};
  return fusion::share_of(domain, array, rank);
}

std::optional<Image> System::fold(const OperatorDim &dim, Index index) const {
  const Axis &along = axis(dim.axis);
  const Index count = along.count(dim.points), gap = along.on_walls(dim.points) ? 0 : 1;
  Image image = {along.wrap(index), 1};
  while (image.index < 0 || image.index >= count) {
    const bool high = image.index >= 0;
    const Rule rule = high ? dim.high_rule : dim.low_rule;
    if (rule != Rule::dirichlet && rule != Rule::neumann)
      return std::nullopt;
    image = {high ? 2 * (count - 1) + gap - image.index : -gap - image.index,
             rule == Rule::dirichlet ? -image.sign : image.sign};
  }
  const Interval inside = off_walls(along, dim);
  if (image.index < inside.begin || image.index >= inside.end)
    return std::nullopt;
  return image;
}

} // namespace fusion::solve
