#include "comm/boundary.h"

#include "core/error.h"

#include <fmt/format.h>

namespace fusion {
namespace {

/// Sets each point of `ghosts` to `formula(given, image)`.
template <class T, class Formula>
void apply(int rank, const Box &box, const View &ghosts, const View &given, const View &image,
           Formula formula) {
  for_each_row<3>(rank, box, {&ghosts, &given, &image}, Order::any,
                  [&](Index length, std::array<Row, 3> rows) {
                    for (Index i = 0; i < length; ++i)
                      rows[0].at<T>(i) = formula(rows[1].at<T>(i), rows[2].at<T>(i));
                  });
}

/// The rules are linear, so they treat the two parts of a complex number alike.
template <class Formula>
void apply_to_reals(const Array &array, const Box &box, const View &given, const View &image,
                    Formula formula) {
  if (array.element == Element::real)
    return apply<double>(array.rank, box, View(array), given, image, formula);
  apply<Complex>(array.rank, box, View(array), given, image, [&](Complex g, Complex u) {
    return Complex{formula(g.re, u.re), formula(g.im, u.im)};
  });
}

/// An int array can have only Dirichlet's rule here: Neumann's gives reals.
void reflect(const Array &array, const Box &box, const RuleUse &use, const View &given,
             const View &image) {
  if (array.element == Element::integer)
    apply<std::uint64_t>(array.rank, box, View(array), given, image,
                         [](std::uint64_t g, std::uint64_t u) { return 2 * g - u; });
  else if (use.rule == Rule::dirichlet)
    apply_to_reals(array, box, given, image, [](double g, double u) { return 2 * g - u; });
  else
    apply_to_reals(array, box, given, image,
                   [distance = use.distance](double q, double u) { return u + q * distance; });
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

void Boundary::bind(const Array &array, Givens givens) {
  this->array = &array;
  std::ranges::copy(givens, this->givens);
}

void Boundary::write_walls(const Box &box, int first_dim) const {
  for (const Wall &wall : walls)
    if (wall.dim >= first_dim && box[wall.dim].begin <= wall.index &&
        wall.index < box[wall.dim].end)
      copy(array->element, array->rank, with(box, wall.dim, {wall.index, wall.index + 1}),
           View(*array), given(wall.dim, wall.side));
}

void Boundary::write_ghosts(const Box &box, int dim, std::span<const RuleUse> rules,
                            View image) const {
  for (const RuleUse &use : rules) {
    if (use.rule == Rule::value) {
      check_reach(dim, use);
      copy(array->element, array->rank, box, View(*array),
           given(dim, use.side).shifted(dim, use.index - box[dim].begin));
    } else {
      reflect(*array, box, use, given(dim, use.side), image);
    }
    image = View(*array);
  }
  write_walls(box, dim + 1);
}

/// A ghost's image can lie beyond the far end, where this rank may not hold the `value` rule's `g`.
void Boundary::check_reach(int dim, const RuleUse &use) const {
  const Array &values = *givens[first_given[dim] + use.side];
  const int own = dim_along(values, array->dims[dim].axis);
  if (own >= 0 && (use.index < values.window[own].begin || use.index >= values.window[own].end))
    throw LoneError(Error(fmt::format("axis '{}' is too short for this read of '{}': its mirror "
                                      "image lies beyond the far end; use more points",
                                      domain.axis(*array, dim).name, array->name),
                          site));
}

} // namespace fusion
