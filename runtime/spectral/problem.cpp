#include "spectral/problem.h"

namespace fusion::spectral {

Problem::Problem(const TransformShape &shape, std::span<const Axis> axes, bool repeats)
    : way(shape.kind == TransformKind::forward   ? Way::forward
          : shape.kind == TransformKind::inverse ? Way::inverse
                                                 : Way::both),
      input(shape.input), multiplier(shape.multiplier),
      space(way == Way::forward ? shape.input : shape.result),
      space_layout(way == Way::inverse ? shape.result_layout : shape.input_layout),
      mode_layout(way == Way::inverse ? shape.input_layout : shape.result_layout),
      repeats(repeats) {
  for (const TransformDim &dim : shape.dims)
    dims.push_back({dim, axes[dim.axis], axes[dim.modes >= 0 ? dim.modes : dim.axis]});
}

Box Problem::whole() const {
  Box box{};
  for (int dim = 0; dim < rank(); ++dim)
    box[dim] = {0, dims[dim].points()};
  return box;
}

Support Problem::all_modes() const {
  Support support(dims.size());
  for (int dim = 0; dim < rank(); ++dim)
    for (Index index = 0; dims[dim].transformed() && index < dims[dim].modes.size(); ++index)
      support[dim].push_back(dims[dim].modes.mode(index));
  return support;
}

} // namespace fusion::spectral
