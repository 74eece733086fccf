// The types that store each kind of element.
#pragma once

#include "fusion/types.h"

#include <stdexcept>

namespace fusion {

constexpr bool is_single(Element element) {
  return element == Element::single || element == Element::single_complex;
}

/// The same kind of number, in double precision.
constexpr Element widened(Element element) {
  if (!is_single(element))
    return element;
  return element == Element::single ? Element::real : Element::complex;
}

constexpr Index bytes_of(Element element) {
  if (element == Element::boolean)
    return 1;
  return (widened(element) == Element::complex ? 16 : 8) / (is_single(element) ? 2 : 1);
}

/// Calls `action` with a zero of the type that stores an element, which is not a single one.
template <class Action>
void with_type(Element element, Action action) {
  switch (element) {
  case Element::boolean:
    return action(bool{});
  case Element::integer:
    return action(Index{});
  case Element::real:
    return action(double{});
  case Element::complex:
    return action(Complex{});
  default:
    throw std::logic_error("the runtime does no arithmetic in single precision");
  }
}

/// The same for any element.
template <class Action>
void with_stored_type(Element element, Action action) {
  if (!is_single(element))
    return with_type(element, action);
  element == Element::single ? action(float{}) : action(SingleComplex{});
}

/// The same for each part of a real or a complex element.
template <class Action>
void with_part_type(Element element, Action action) {
  is_single(element) ? action(float{}) : action(double{});
}

constexpr int parts_in(Element element) { return widened(element) == Element::complex ? 2 : 1; }

} // namespace fusion
