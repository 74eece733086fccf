#include "elliptic.h"

#include <cmath>

namespace fusion::solve {
namespace {

/// The coefficients of one operator, by their offsets.
class Discretisation {
public:
  Discretisation(const Elliptic &form, const std::vector<Axis> &axes)
      : form(form), axes(axes), dims(static_cast<int>(axes.size())) {}

  Position position(const Point &point) const {
    Position p{};
    for (int d = 0; d < dims; ++d)
      p[d] = axes[d].coordinate(form.sides[d].points, point[d]);
    return p;
  }

  bool reaches(const Point &offset) const {
    const auto steps = dims - std::ranges::count(offset, 0);
    return steps <= 1 || form.elements || (form.diagonal != 0 && offset[0] == -offset[1]);
  }

  double coefficient(const Point &offset, const Point &point) const {
    const Position p = position(point);
    const bool is_centre = std::ranges::count(offset, 0) == dims;
    if (form.identity_in_hole && form.hole(p) != 0)
      return is_centre;
    double sum = form.elements ? from_elements(offset, p) : from_faces(offset, p);
    for (int d = 0; d < dims; ++d)
      sum += form.flow[d] ? from_flow(offset, d, form.flow[d](p) / axes[d].spacing()) : 0;
    if (form.diagonal != 0 && offset[0] == -offset[1])
      sum += (is_centre ? 2 : -1) * form.diagonal / std::pow(axes[0].spacing(), 2);
    return form.scale(p) * (sum + (is_centre ? form.reaction(p) : 0));
  }

private:
  /// Along an axis, at some half steps from a point.
  double conductance(int axis, Position p, const Point &halves) const {
    for (int d = 0; d < dims; ++d) {
      // In whole half steps, so that both neighbours find the same bits.
      const double steps = std::round(2 / axes[d].spacing());
      double place = std::round(p[d] * steps) + halves[d];
      place = axes[d].wraps() ? std::fmod(place + steps, steps)
                              : steps - std::abs(steps - std::abs(place));
      p[d] = place / steps;
    }
    return form.conductivity(p) * form.stretch[axis](p) / std::pow(axes[axis].spacing(), 2);
  }

  double from_faces(const Point &offset, const Position &p) const {
    double sum = 0;
    for (int d = 0; d < dims; ++d)
      for (const Index side : {-1, 1}) {
        Point face(dims);
        face[d] = side;
        if (offset == face)
          sum -= conductance(d, p, face);
        else if (std::ranges::count(offset, 0) == dims)
          sum += conductance(d, p, face);
      }
    return sum;
  }

  double from_elements(const Point &offset, const Position &p) const {
    double sum = 0;
    for (int corner = 0; corner < 1 << dims; ++corner) {
      Point cell(dims);
      for (int d = 0; d < dims; ++d)
        cell[d] = corner >> d & 1 ? 1 : -1;
      for (int axis = 0; axis < dims; ++axis) {
        double shape = 1;
        for (int d = 0; d < dims; ++d)
          shape *= offset[d] == -cell[d] ? 0
                   : d == axis           ? (offset[d] == 0 ? 1 : -1)
                                         : (offset[d] == 0 ? 1. / 3 : 1. / 6);
        sum += shape == 0 ? 0 : shape * conductance(axis, p, cell);
      }
    }
    return sum;
  }

  double from_flow(const Point &offset, int axis, double rate) const {
    if (std::ranges::count(offset, 0) + (offset[axis] != 0) < dims)
      return 0;
    const double added = form.centred ? 0 : std::abs(rate);
    return offset[axis] == 0 ? added : (offset[axis] * rate - added) / 2;
  }

  Elliptic form;
  std::vector<Axis> axes;
  int dims;
};

} // namespace

void Elliptic::build(TestSystem &test) const {
  std::vector<OperatorDim> dims;
  Box reach{};
  for (const Side &side : sides) {
    constexpr Text names[] = {"x", "y", "z"};
    reach[static_cast<int>(dims.size())] = {-1, 2};
    const int axis = test.axis(names[dims.size()], side.kind, side.n);
    dims.push_back(along(axis, side.low, side.high, side.points));
  }
  test.layout({0, 1});
  const int u = test.unknown("u", dims, element);
  const auto scheme = std::make_shared<Discretisation>(*this, test.run.domain.axes);
  for (const Point &offset : points_of(static_cast<int>(dims.size()), reach))
    if (scheme->reaches(offset))
      test.term(u, u, offset, test.input(dims, [=](const Point &point) {
        return scheme->coefficient(offset, point);
      }));
  if (hole && !identity_in_hole)
    test.mask(u, [scheme, hole = hole](const Point &p) { return hole(scheme->position(p)) == 0; });
  test.finish();
}

} // namespace fusion::solve
