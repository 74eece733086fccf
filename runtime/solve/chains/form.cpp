#include "solve/chains/form.h"

#include "solve/backend.h"

#include <fmt/format.h>

namespace fusion::solve::chains {
namespace {

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> reason, Arguments &&...arguments) {
  throw Failure{Failure::misfit, fmt::format(reason, std::forward<Arguments>(arguments)...)};
}

std::vector<int> extended(std::vector<int> items, std::span<const int> more) {
  items.insert(items.end(), more.begin(), more.end());
  return items;
}

} // namespace

Form::Form(const System &system) : system(system) {
  sort_unknowns();
  for (int number = 0; number < std::ssize(system.unknowns); ++number)
    diagonal(number, number, 0);
  const Unknown &narrow = kept.empty() ? widest() : system.unknowns[kept[0]];
  for (const OperatorDim &dim : widest().dims)
    if (narrow.dim_along(dim.axis) < 0)
      velocity.add(dim.axis, {0, system.axis(dim.axis).count(dim.points)});
  for (int number = 0; number < std::ssize(system.unknowns); ++number)
    follow(number, system.unknowns[number].terms, {}, {}, -1);
  sort_axes();
}

const Unknown &Form::widest() const {
  return system.unknowns[eliminated.empty() ? kept[0] : eliminated[0]];
}

void Form::sort_unknowns() {
  const int most = std::ranges::max_element(system.unknowns, {}, &Unknown::rank)->rank();
  for (int number = 0; number < std::ssize(system.unknowns); ++number) {
    const bool keeps = system.kept.empty() ? system.unknowns[number].rank() < most
                                           : std::ranges::count(system.kept, number) > 0;
    (keeps ? kept : eliminated).push_back(number);
  }
}

void Form::sort_axes() {
  for (const OperatorDim &dim : widest().dims)
    if (dim.axis != line_axis && dim.axis != partner_axis && velocity.dim_along(dim.axis) < 0)
      cells.add(dim.axis, {0, system.axis(dim.axis).count(dim.points)});
  if (partner_axis >= 0)
    cells.add(partner_axis, {0, system.axis(partner_axis).count(Points::whole)});
  for (int number = 0; number < std::ssize(system.unknowns); ++number) {
    const Unknown &unknown = system.unknowns[number];
    require_axes(unknown.dims, unknown.name);
    for (const OperatorDim &dim : widest().dims)
      if ((unknown.dim_along(dim.axis) < 0) !=
          (is_kept(number) && velocity.dim_along(dim.axis) >= 0))
        refuse("'{}' and '{}' differ in the axis '{}'", unknown.name,
               system.unknowns[is_kept(number) ? kept[0] : eliminated[0]].name,
               system.axis(dim.axis).name);
    if (line_axis < 0)
      continue;
    const Points points = unknown.dims[unknown.dim_along(line_axis)].points;
    if (const Index count = system.axis(line_axis).count(points); count >= line_points) {
      line_points = count;
      line_location = points;
    }
  }
  for (const Link &link : system.links)
    require_axes(link.dims, link.terms[0].name);
}

void Form::require_axes(std::span<const OperatorDim> dims, const std::string &owner) const {
  for (const OperatorDim &dim : dims) {
    const std::string &name = system.axis(dim.axis).name;
    const int own = widest().dim_along(dim.axis);
    if (own < 0)
      refuse("'{}' has the axis '{}', which '{}' lacks", owner, name, widest().name);
    if (dim.axis != line_axis && dim.points != widest().dims[own].points)
      refuse("'{}' and '{}' are staggered along '{}'", owner, widest().name, name);
    if (dim.axis == partner_axis && dim.points != Points::whole)
      refuse("'{}' lies on the half points of '{}'", owner, name);
  }
}

void Form::reach_along(int axis, const Term &term) {
  if (velocity.dim_along(axis) >= 0)
    refuse("'{}' couples along '{}', which '{}' lacks", term.name, system.axis(axis).name,
           system.unknowns[kept[0]].name);
  if (line_axis >= 0 && line_axis != axis)
    refuse("'{}' couples along '{}', and others along '{}'", term.name, system.axis(axis).name,
           system.axis(line_axis).name);
  line_axis = axis;
}

void Form::follow(int row, std::span<const Term> terms, const std::vector<int> &factors,
                  const std::vector<int> &summed, int sum) {
  for (const Term &term : terms) {
    const std::vector<int> product = extended(factors, {&term.coefficient, 1});
    const Link *link = system.link_of(term);
    if (!link) {
      Index steps = 0;
      for (std::size_t dim = 0; dim < term.offsets.size(); ++dim)
        if (term.offsets[dim] != 0) {
          reach_along(system.unknowns[term.source].dims[dim].axis, term);
          steps = term.offsets[dim];
        }
      add(row, term, steps, product, summed, sum);
    } else if (summed.empty() && sum < 0 && is_line_sum(row, *link)) {
      add_line_sum(row, term, product);
    } else if (link->kind == LinkKind::sum) {
      follow(row, link->terms, product, extended(summed, link->axes), sum);
    } else if (link->steps != 0 && velocity.dim_along(link->axes[1]) < 0 &&
               !system.link_of(link->terms[0]) &&
               std::ranges::all_of(link->terms[0].offsets, std::logical_not())) {
      reach_along(link->axes[0], term);
      partner_axis = link->axes[1];
      twist = link->inputs[2];
      add(row, link->terms[0], link->steps, product, summed, sum);
    } else {
      refuse("'{}' is neither a shift along one axis nor a sum", term.name);
    }
  }
}

bool Form::is_line_sum(int row, const Link &link) const {
  const Unknown &unknown = system.unknowns[row];
  const auto is_rows = [&](const OperatorDim &dim) {
    const int own = unknown.dim_along(dim.axis);
    return own >= 0 && unknown.dims[own].points == dim.points;
  };
  return is_kept(row) && link.kind == LinkKind::sum && link.axes.size() == 1 &&
         std::ranges::all_of(link.dims, is_rows);
}

void Form::add_line_sum(int row, const Term &term, std::vector<int> factors) {
  const Link &link = *system.link_of(term);
  const auto sum = static_cast<int>(diagonals.size());
  reach_along(link.axes[0], term);
  diagonals.push_back({row, row, 0, {std::move(factors)}, Diagonal::spreads, sum});
  follow(row, link.terms, {}, {}, sum);
}

void Form::add(int row, const Term &term, Index steps, std::vector<int> factors,
               std::vector<int> summed, int sum) {
  if (sum >= 0 && !is_kept(term.source))
    refuse("the rows of '{}' may not sum '{}' along '{}'", system.unknowns[row].name, term.name,
           system.axis(line_axis).name);
  std::vector<int> wanted;
  if (is_kept(row) && !is_kept(term.source))
    wanted.assign(velocity.axes, velocity.axes + velocity.rank);
  if (!std::ranges::is_permutation(summed, wanted))
    refuse("the rows of '{}' may {}", system.unknowns[row].name,
           wanted.empty() ? fmt::format("not sum '{}'", term.name)
                          : fmt::format("read '{}' only in a sum over all the axes that they lack",
                                        term.name));
  diagonal(row, term.source, steps, sum).products.push_back(std::move(factors));
}

Diagonal &Form::diagonal(int row, int column, Index steps, int sum) {
  const Diagonal::Role role = sum < 0 ? Diagonal::plain : Diagonal::gathers;
  for (Diagonal &known : diagonals)
    if (std::tie(known.row, known.column, known.steps, known.role, known.sum) ==
        std::tie(row, column, steps, role, sum))
      return known;
  return diagonals.emplace_back(Diagonal{row, column, steps, {}, role, sum});
}

Index Form::place_of(int unknown) const {
  const std::vector<int> &kind = is_kept(unknown) ? kept : eliminated;
  return std::ranges::find(kind, unknown) - kind.begin();
}

Block Form::block_of(const Diagonal &diagonal) const {
  return static_cast<Block>(2 * is_kept(diagonal.row) + is_kept(diagonal.column));
}

Array Form::model_of(Domain &domain, int unknown, int rank) const {
  Unknown model = system.unknowns[unknown];
  model.element = Element::complex;
  if (line_axis >= 0)
    model.dims[model.dim_along(line_axis)].points = line_location;
  Array array = System::share_of(domain, model, rank);
  array.name = system.unknowns[unknown].name.c_str();
  return array;
}

} // namespace fusion::solve::chains
