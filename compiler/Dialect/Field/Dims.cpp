#include "Dialect/Field/Field.h"

namespace fusion::field {

bool isScalar(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex.getElementType().isF64();
  return type.isSignlessInteger(1) || type.isSignlessInteger(64) || type.isF64();
}

Type elementOf(Type type) {
  auto array = dyn_cast<ArrayType>(type);
  return array ? array.getElement() : type;
}

ArrayRef<Dim> dimsOf(Type type) {
  auto array = dyn_cast<ArrayType>(type);
  return array ? array.getDims() : ArrayRef<Dim>();
}

Type valueType(Type element, ArrayRef<Dim> dims) {
  if (dims.empty())
    return element;
  Dims sorted(dims);
  llvm::sort(sorted, [](Dim a, Dim b) { return a.axis.getValue() < b.axis.getValue(); });
  return ArrayType::get(element.getContext(), element, sorted);
}

std::optional<Points> pointsAlong(ArrayRef<Dim> dims, StringAttr axis) {
  for (Dim dim : dims)
    if (dim.axis == axis)
      return dim.points;
  return std::nullopt;
}

std::optional<Dims> merge(ArrayRef<Dim> left, ArrayRef<Dim> right) {
  Dims merged(left);
  for (Dim dim : right) {
    auto *known = llvm::find_if(merged, [&](Dim other) { return other.axis == dim.axis; });
    if (known == merged.end())
      merged.push_back(dim);
    else if (known->points == Points::Either)
      known->points = dim.points;
    else if (dim.points != Points::Either && dim.points != known->points)
      return std::nullopt;
  }
  return merged;
}

Dims without(ArrayRef<Dim> dims, ArrayAttr axes) {
  return Dims(
      llvm::make_filter_range(dims, [&](Dim dim) { return !llvm::is_contained(axes, dim.axis); }));
}

bool covers(ArrayRef<Dim> outer, ArrayRef<Dim> inner) {
  return llvm::all_of(inner, [&](Dim dim) {
    std::optional<Points> points = pointsAlong(outer, dim.axis);
    return points && (dim.points == Points::Either || dim.points == *points);
  });
}

Points shifted(Points points, int64_t halves) {
  if (halves % 2 == 0 || points == Points::Either)
    return points;
  return points == Points::Whole ? Points::Half : Points::Whole;
}

} // namespace fusion::field
