#include "core/workload.h"

#include "core/strided.h"

namespace fusion {

Shape Shape::of(const Array &array) {
  return {array.layout, array.element, {array.dims, array.dims + array.rank}};
}

double Shape::bytes(std::span<const Axis> axes) const {
  auto bytes = static_cast<double>(bytes_of(element));
  for (const Dim &dim : dims)
    bytes *= static_cast<double>(axes[dim.axis].size());
  return bytes;
}

void Workload::add(const TransformShape &shape, bool repeats) {
  Move move{{shape.input_layout, shape.input, {}},
            {shape.result_layout, shape.result, {}},
            {},
            shape.kind == TransformKind::filter,
            repeats};
  for (const TransformDim &dim : shape.dims) {
    if (dim.modes >= 0) {
      move.transformed.push_back(static_cast<int>(move.from.dims.size()));
      fences.insert(fences.end(), {{dim.axis}, {dim.modes}});
    }
    const auto side = [&](TransformKind spectral) {
      return Dim{dim.modes >= 0 && shape.kind == spectral ? dim.modes : dim.axis, dim.points, 0, 0,
                 false};
    };
    move.from.dims.push_back(side(TransformKind::inverse));
    move.to.dims.push_back(side(TransformKind::forward));
  }
  shapes.push_back(move.from);
  shapes.push_back(move.to);
  ties.push_back({move.from, move.to});
  moves.push_back(std::move(move));
}

void Workload::add(const Array &target, const Array &source, bool repeats) {
  moves.push_back({Shape::of(source), Shape::of(target), {}, false, repeats});
}

} // namespace fusion
