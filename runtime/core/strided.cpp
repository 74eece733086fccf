#include "core/strided.h"

#include "core/holes.h"

#include <cstring>

namespace fusion {
namespace {

void copy_rows(Element element, int rank, const Box &box, const View &target, const View &source) {
  with_stored_type(element, [&]<class T>(T) {
    for_each_row<2>(rank, box, {&target, &source}, Order::any,
                    [](Index length, std::array<Row, 2> rows) {
                      const auto [to, from] = rows;
                      if (length > 8 && to.stride == sizeof(T) && from.stride == sizeof(T))
                        std::memcpy(to.start, from.start, length * sizeof(T));
                      else
                        for (Index i = 0; i < length; ++i)
                          to.template at<T>(i) = from.template at<T>(i);
                    });
  });
}

} // namespace

Index volume(int rank, const Box &box) {
  Index points = 1;
  for (int dim = 0; dim < rank; ++dim)
    points *= box[dim].size();
  return points;
}

Box with(Box box, int dim, Interval interval) {
  box[dim] = interval;
  return box;
}

std::vector<Box> difference(int rank, Box outer, const Box &inner) {
  std::vector<Box> boxes;
  for_each_outside(outer, inner, rank, [&](const Box &part) { boxes.push_back(part); });
  return boxes;
}

int dim_along(const Array &array, int axis) {
  for (int dim = 0; dim < array.rank; ++dim)
    if (array.dims[dim].axis == axis)
      return dim;
  return -1;
}

void lay_packed(Array &array, std::byte *data, const Box &box) {
  const View packed(data, array.element, array.rank, box);
  array.origin = packed.origin;
  for (int dim = 0; dim < array.rank; ++dim)
    array.strides[dim] = packed.strides[dim] / bytes_of(array.element);
}

View::View(const Array &array) : origin(array.data<std::byte>()), strides() {
  for (int dim = 0; dim < array.rank; ++dim)
    strides[dim] = array.strides[dim] * bytes_of(array.element);
}

View::View(const Array &array, const Array &like) : origin(array.data<std::byte>()), strides() {
  for (int dim = 0; dim < like.rank; ++dim)
    if (const int own = dim_along(array, like.dims[dim].axis); own >= 0)
      strides[dim] = array.strides[own] * bytes_of(array.element);
}

View::View(std::byte *data, Element element, int rank, const Box &box) : origin(data), strides() {
  Index stride = bytes_of(element);
  for (int dim = rank - 1; dim >= 0; stride *= box[dim--].size()) {
    strides[dim] = stride;
    origin -= box[dim].begin * stride;
  }
}

std::byte *View::at(int rank, const Box &box) const {
  Index offset = 0;
  for (int dim = 0; dim < rank; ++dim)
    offset += box[dim].begin * strides[dim];
  return origin + offset;
}

View View::shifted(int dim, Index distance) const {
  View view = *this;
  view.origin += distance * strides[dim];
  return view;
}

void copy(Element element, int rank, const Box &box, const View &target, const View &source) {
  int last = rank - 1;
  while (last >= 0 && box[last].size() == 1)
    --last;
  int across = last;
  for (const View *view : {&target, &source})
    if (last > 0 && view->strides[last] != 0)
      for (int dim = 0; dim < last; ++dim)
        if (box[dim].size() > 1 && view->strides[dim] == bytes_of(element))
          across = dim;
  if (across == last)
    return copy_rows(element, rank, box, target, source);

  // One view is contiguous across the rows. In narrow strips, with that dimension next to last,
  // each of its cache lines is used up before it leaves the cache.
  constexpr Index strip = 16;
  Box turned = box;
  View to = target, from = source;
  std::swap(turned[across], turned[last - 1]);
  std::swap(to.strides[across], to.strides[last - 1]);
  std::swap(from.strides[across], from.strides[last - 1]);
  for (Index begin = box[last].begin; begin < box[last].end; begin += strip) {
    turned[last] = {begin, std::min(begin + strip, box[last].end)};
    copy_rows(element, rank, turned, to, from);
  }
}

void convert(Element to, Element from, int rank, const Box &box, const View &target,
             const View &source) {
  if (to == from)
    return copy(to, rank, box, target, source);
  with_part_type(to, [&]<class T>(T) {
    using S = std::conditional_t<std::is_same_v<T, float>, double, float>;
    for_each_row<2>(rank, box, {&target, &source}, Order::any,
                    [parts = parts_in(to)](Index length, std::array<Row, 2> rows) {
                      for (int part = 0; part < parts; ++part)
                        for (Index i = 0; i < length; ++i)
                          (&rows[0].at<T>(i))[part] = static_cast<T>((&rows[1].at<S>(i))[part]);
                    });
  });
}

} // namespace fusion
