#include "comm/boundary.h"

#include "core/error.h"

#include <fmt/format.h>

namespace fusion {
namespace {

/// Sets each point of a box to `formula(given, image)`. The rules are linear, so they treat the two
/// parts of a complex number alike.
template <class T, class Given, class Formula>
void apply(const Array &array, const Box &box, const Array &values, const View &image,
           Formula formula) {
  const View ghosts(array), given(values, array);
  const int parts = parts_in(array.element);
  for_each_row<3>(array.rank, box, {&ghosts, &given, &image}, Order::any,
                  [&](Index length, std::array<Row, 3> rows) {
                    for (int part = 0; part < parts; ++part)
                      for (Index i = 0; i < length; ++i)
                        (&rows[0].at<T>(i))[part] = static_cast<T>(
                            formula((&rows[1].at<Given>(i))[part], (&rows[2].at<T>(i))[part]));
                  });
}

/// An int array can have only Dirichlet's rule here: Neumann's gives reals.
void reflect(const Array &array, const Box &box, const RuleUse &use, const Array &values,
             const View &image) {
  if (array.element == Element::integer)
    return apply<std::uint64_t, std::uint64_t>(
        array, box, values, image, [](std::uint64_t g, std::uint64_t u) { return 2 * g - u; });
  const bool is_odd = use.rule == Rule::dirichlet;
  const double weight = is_odd ? 2 : use.distance, sign = is_odd ? -1 : 1;
  with_part_type(array.element, [&]<class T>(T) {
    with_part_type(values.element, [&]<class Given>(Given) {
      apply<T, Given>(array, box, values, image,
                      [=](double g, double u) { return sign * u + g * weight; });
    });
  });
}

} // namespace

Boundary::Boundary(const Domain &domain, const Array &array, std::span<const HaloDim> dims,
                   Site site)
    : domain(domain), site(site) {
  int count = 0;
  for (int dim = 0; dim < array.rank; ++dim) {
    first_given[dim] = count;
    count += dims[dim].low_rule == Rule::none ? 0 : 2;
    const Axis &axis = domain.axis(array, dim);
    const Points points = array.dims[dim].points;
    if (axis.on_walls(points) && dims[dim].low_rule == Rule::dirichlet)
      walls.push_back({dim, 0, 0});
    if (axis.on_walls(points) && dims[dim].high_rule == Rule::dirichlet)
      walls.push_back({dim, 1, axis.count(points) - 1});
  }
}

void Boundary::write_walls(const Bounded &target, const Box &box, int first_dim) const {
  const Array &array = target.array;
  for (const Wall &wall : walls) {
    if (wall.dim < first_dim || wall.index < box[wall.dim].begin || wall.index >= box[wall.dim].end)
      continue;
    const Array &values = given(target, wall.dim, wall.side);
    convert(array.element, values.element, array.rank,
            with(box, wall.dim, {wall.index, wall.index + 1}), View(array), View(values, array));
  }
}

void Boundary::write_ghosts(const Bounded &target, const Box &box, int dim,
                            std::span<const RuleUse> rules, View image) const {
  const Array &array = target.array;
  for (const RuleUse &use : rules) {
    const Array &values = given(target, dim, use.side);
    if (use.rule == Rule::value) {
      check_reach(target, dim, use);
      convert(array.element, values.element, array.rank, box, View(array),
              View(values, array).shifted(dim, use.index - box[dim].begin));
    } else {
      reflect(array, box, use, values, image);
    }
    image = View(array);
  }
  write_walls(target, box, dim + 1);
}

/// A ghost's image can lie beyond the far end, where this rank may not hold the `value` rule's `g`.
void Boundary::check_reach(const Bounded &target, int dim, const RuleUse &use) const {
  const Array &array = target.array, &values = given(target, dim, use.side);
  const int own = dim_along(values, array.dims[dim].axis);
  if (own >= 0 && (use.index < values.window[own].begin || use.index >= values.window[own].end))
    throw LoneError(Error(fmt::format("axis '{}' is too short for this read of '{}': its mirror "
                                      "image lies beyond the far end; use more points",
                                      domain.axis(array, dim).name, array.name),
                          site));
}

} // namespace fusion
