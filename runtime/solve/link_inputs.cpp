#include "solve/link_inputs.h"

#include "solve/kernel_transform.h"
#include "solve/points.h"

#include <set>

namespace fusion::solve {
namespace {

/// A sum over more points than these makes a row dense.
constexpr Index most_sparse_summands = 64;

/// A way from an unknown's rows to a link.
struct Path {
  int unknown;
  std::set<int> freed; ///< The axes along which the links on the way give new indices.

  auto operator<=>(const Path &) const = default;
};

/// For each input, the paths that lead to it.
class Uses {
public:
  Uses(const System &system, Terms terms) : system(system), terms(terms) {
    for (int number = 0; number < std::ssize(system.unknowns); ++number)
      follow(system.unknowns[number].terms, system.unknowns[number].dims, {number, {}});
  }

  std::map<int, std::set<Path>> paths;

private:
  void follow(std::span<const Term> reads, std::span<const OperatorDim> dims, const Path &path) {
    for (const Term &read : reads) {
      const Link *link = system.link_of(read);
      if (!link || !counts(system, read, dims, terms) || !seen.emplace(link, path).second)
        continue;
      Path inner = path;
      inner.freed.insert(link->axes.begin(), link->axes.end());
      for (const Term &term : link->terms)
        paths[term.coefficient].insert(inner);
      Path to_inputs = path;
      to_inputs.freed.insert(link->modes.begin(), link->modes.end());
      for (const int input : link->inputs)
        paths[input].insert(to_inputs);
      follow(link->terms, link->dims, inner);
    }
  }

  const System &system;
  Terms terms;
  std::set<std::pair<const Link *, Path>> seen;
};

/// A box that holds all the points of an input that a rank's rows reach.
Box reach_of(const System &system, const Array &input, const std::set<Path> &paths, int rank) {
  std::optional<Box> hull;
  for (const Path &path : paths) {
    const Array rows = system.share_of(system.unknowns[path.unknown], rank);
    if (volume(rows.rank, rows.owned) == 0)
      continue;
    Box box = system.domain().whole(input);
    for (int dim = 0; dim < input.rank; ++dim) {
      const int axis = input.dims[dim].axis, own = dim_along(rows, axis);
      if (own >= 0 && !path.freed.contains(axis))
        box[dim] = intersect(box[dim], rows.owned[own]);
      if (hull)
        box[dim] = {std::min(box[dim].begin, (*hull)[dim].begin),
                    std::max(box[dim].end, (*hull)[dim].end)};
    }
    hull = box;
  }
  return hull.value_or(Box{});
}

/// In place, and not normalised. It takes one kernel at a time, since FFTW's way with a batch
/// depends on how much of it this rank has.
void transform_back(const Array &array, std::span<const int> axes) {
  std::vector<int> dims, sizes;
  Box corners = array.owned;
  for (int dim = 0; dim < array.rank; ++dim)
    if (std::ranges::count(axes, array.dims[dim].axis) > 0) {
      dims.push_back(dim);
      sizes.push_back(static_cast<int>(array.owned[dim].size()));
      corners[dim] = {0, 1};
    }
  KernelTransform kernel(sizes);
  Index corner[max_rank];
  for_each_point(array.rank, corners, corner, [&] {
    Box box;
    for (int dim = 0; dim < array.rank; ++dim)
      box[dim] = {corner[dim], corner[dim] + 1};
    for (const int dim : dims)
      box[dim] = array.owned[dim];
    const View packed(reinterpret_cast<std::byte *>(kernel.values.data()), Element::complex,
                      array.rank, box);
    copy(Element::complex, array.rank, box, packed, View(array));
    kernel.backward();
    copy(Element::complex, array.rank, box, View(array), packed);
  });
}

} // namespace

bool counts(const System &system, const Term &term, std::span<const OperatorDim> dims,
            Terms terms) {
  const Link *link = system.link_of(term);
  if (terms == Terms::all || !link || link->kind == LinkKind::pick)
    return true;
  Index summands = 1;
  for (const int axis : link->axes) {
    summands *= system.axis(axis).size();
    if (summands > most_sparse_summands || std::ranges::count(dims, axis, &OperatorDim::axis))
      return false;
  }
  return link->kind == LinkKind::sum;
}

LinkInputs::LinkInputs(const Operator &op, Terms terms) {
  const Uses uses(op.system, terms);
  for (const auto &use : uses.paths) {
    const Array &input = *op.inputs[use.first];
    const auto wanted = [&](int rank) { return reach_of(op.system, input, use.second, rank); };
    LocalArray local(op.system, input, wanted);
    local.array.owned = wanted(op.system.ranks().rank());
    arrays.emplace(use.first, std::move(local));
  }
}

const Array *LinkInputs::find(int input) const {
  const auto found = arrays.find(input);
  return found == arrays.end() ? nullptr : &found->second.array;
}

LocalArray impulse_response(const System &system, const Link &filter, const Array &multiplier) {
  Array model = multiplier;
  model.element = Element::complex;
  Box box = multiplier.owned;
  std::vector<int> mode_dims;
  double points = 1;
  for (std::size_t i = 0; i < filter.axes.size(); ++i) {
    const int dim = mode_dims.emplace_back(dim_along(multiplier, filter.modes[i]));
    model.dims[dim].axis = filter.axes[i];
    box[dim] = {0, box[dim].empty() ? 0 : system.axis(filter.axes[i]).size()};
    points *= static_cast<double>(box[dim].size());
  }
  LocalArray response(model, box);
  if (points == 0 || volume(model.rank, box) == 0)
    return response;

  const Values from(multiplier), to(response.array);
  Index point[max_rank], bin[max_rank];
  for_each_point(model.rank, multiplier.owned, point, [&] {
    std::copy_n(point, model.rank, bin);
    for (std::size_t i = 0; i < mode_dims.size(); ++i)
      bin[mode_dims[i]] =
          system.axis(filter.axes[i]).wrap(system.axis(filter.modes[i]).mode(point[mode_dims[i]]));
    to.set(bin, from[point] / points);
  });
  transform_back(response.array, filter.axes);
  if (filter.element == Element::real)
    for_each_point(model.rank, box, point, [&] { to.set(point, to[point].real()); });
  return response;
}

} // namespace fusion::solve
