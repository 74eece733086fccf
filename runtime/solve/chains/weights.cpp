#include "solve/chains/weights.h"

#include "solve/fetch.h"
#include "solve/points.h"

#include <deque>

namespace fusion::solve::chains {
namespace {

constexpr Index fewest_threaded_points = 1 << 12;

/// A zero hides whatever the factors after it hold.
Number product_at(const std::vector<Values> &factors, const Index *point) {
  Number product = factors[0][point];
  for (std::size_t i = 1; i < factors.size() && product != 0.0; ++i)
    product *= factors[i][point];
  return product;
}

} // namespace

void weigh(const Operator &op, const Form &form, const Diagonal &diagonal, const Array &weights) {
  const System &system = op.system;
  const Unknown &row = system.unknowns[diagonal.row],
                &carrier = system.unknowns[form.carrier_of(diagonal)];
  std::deque<LocalArray> fetched;
  const auto values_of = [&](int input) {
    const Array &array = *op.inputs[input];
    const auto wanted = [&](int rank) {
      const Array share = system.domain().dealt(weights, rank);
      Box box = system.domain().whole(array);
      for (int dim = 0; dim < array.rank; ++dim)
        box[dim] = intersect(box[dim], share.owned[dim_along(share, array.dims[dim].axis)]);
      return box;
    };
    return Values(fetched.emplace_back(system, array, wanted).array, carrier.dims);
  };
  std::vector<std::vector<Values>> products;
  for (const std::vector<int> &inputs : diagonal.products)
    std::ranges::transform(inputs, std::back_inserter(products.emplace_back()), values_of);
  // A sum takes its terms from points that have no row too.
  const bool gathers = diagonal.role == Diagonal::gathers;
  const std::optional<Values> mask =
      row.mask == no_input || gathers ? std::nullopt : std::optional(values_of(row.mask));

  Box inside = system.inside_walls(carrier);
  for (int dim = 0; dim < row.rank(); ++dim) {
    const auto [axis, points] = std::pair(row.dims[dim].axis, row.dims[dim].points);
    inside[carrier.dim_along(axis)] =
        gathers ? Interval{0, system.axis(axis).count(points)} : system.inside_walls(row)[dim];
  }
  const bool is_main =
      diagonal.role == Diagonal::plain && diagonal.row == diagonal.column && diagonal.steps == 0;
  const Number otherwise = is_main ? 1 : 0;
  const Values target(weights);
  const Index points = volume(weights.rank, weights.owned);
#pragma omp parallel if (points >= fewest_threaded_points)
  {
    Index point[max_rank];
    all_points(weights.rank, weights.owned, thread_share(points), point, [&] {
      const bool has_row =
          contains(weights.rank, inside, point) && (!mask || mask->as<bool>(point));
      Number weight = has_row ? 0 : otherwise;
      for (std::size_t i = 0; i < products.size() && has_row; ++i)
        weight += product_at(products[i], point);
      target.as<Number>(point) = weight;
      return true;
    });
  }
}

} // namespace fusion::solve::chains
