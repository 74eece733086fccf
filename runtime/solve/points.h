// Reading any array point by point.
#pragma once

#include "comm/box_tree.h"
#include "core/points.h"
#include "solve/system.h"

namespace fusion::solve {

/// An array of any element, addressed by the points of something that has all of its axes.
struct Values {
  explicit Values(const Array &array) : element(array.element), rank(array.rank), view(array) {}
  Values(const Array &array, std::span<const OperatorDim> dims)
      : element(array.element), rank(static_cast<int>(dims.size())), view(array) {
    for (int dim = 0; dim < rank; ++dim) {
      const int own = dim_along(array, dims[dim].axis);
      view.strides[dim] = own < 0 ? 0 : array.strides[own] * bytes_of(element);
    }
  }

  template <class T>
  T &as(const Index *point) const {
    Index offset = 0;
    for (int dim = 0; dim < rank; ++dim)
      offset += point[dim] * view.strides[dim];
    return *reinterpret_cast<T *>(view.origin + offset);
  }

  Number operator[](const Index *point) const {
    if (element == Element::real)
      return as<double>(point);
    if (element == Element::complex)
      return as<Number>(point);
    return element == Element::boolean ? as<bool>(point) : static_cast<double>(as<Index>(point));
  }

  /// A real array takes the real part.
  void set(const Index *point, Number value) const {
    if (element == Element::complex)
      as<Number>(point) = value;
    else
      as<double>(point) = value.real();
  }

  Element element;
  int rank;
  View view;
};

} // namespace fusion::solve
