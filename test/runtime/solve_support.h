// Linear systems built by hand, and a check of their solutions that any rank count can make.
//
//   TestSystem test(split_as("x:2,y:2"));
//   const int x = test.axis("x", AxisKind::nodes, 9), y = test.axis("y", AxisKind::periodic, 8);
//   test.layout({x, y});
//   const int u = test.unknown("u", {along(x, Rule::dirichlet), along(y)});
//   test.laplacian(u, x, 1);
//   test.term(u, u, {0, 0}, test.input({along(y)}, [](const Point &p) { return -1.0 - p[0]; }));
//   test.finish();
//   test.set_up(multigrid_entry, settings_for(Method::multigrid));
//   test.solve();
//   EXPECT_LT(test.residual(), 1e-10);
#pragma once

#include "solve/gauged.h"
#include "solve/methods.h"
#include "support.h"

namespace fusion::solve {

/// A value at a point, whose indices are in the order of the array's dimensions.
using Formula = std::function<Number(const Point &)>;

inline OperatorDim along(int axis, Rule low, Rule high, Points points = Points::whole) {
  return {axis, points, low, high};
}
inline OperatorDim along(int axis, Rule both = Rule::none) { return along(axis, both, both); }

/// Complex, with both parts in [-1, 1), and the same on every rank.
Formula noise(int seed);
/// The defaults of a method that a spec names, but with an `rtol` that must be reached.
Settings settings_for(Method method, double rtol = 1e-10);
/// What an action throws, such as "singular: the reason".
std::string failure_of(const std::function<void()> &action);

/// Calls come in the order of their groups below. Nothing is scaled by an axis's spacing.
struct TestSystem : TestRun {
  using TestRun::TestRun;

  /// From 0 to 1, if it has ends.
  int axis(Text name, AxisKind kind, Index n);
  /// The axis of a filter's multiplier.
  int modes(Text name, int base);
  /// Unknowns and inputs have the first layout unless they name another.
  int layout(Items<int> axes);

  /// Gives the number of a source. All unknowns come before any link.
  int unknown(Text name, const std::vector<OperatorDim> &dims, Element element = Element::real,
              int layout = 0);
  int link(LinkKind kind, const std::vector<OperatorDim> &dims, const std::vector<int> &axes,
           const std::vector<int> &inputs = {}, const std::vector<int> &modes = {},
           Element element = Element::real);
  /// A boolean is true, and an integer is rounded, by the formula's real part.
  int input(const std::vector<OperatorDim> &dims, Formula formula, Element element = Element::real,
            int layout = 0);
  /// A scalar input, which is complex only if it must be.
  int number(Number value);
  /// Adds a term to the rows of an unknown, or to a link.
  void term(int reader, int source, const std::vector<Index> &offsets, int coefficient);
  /// Adds the three terms of a second difference, times a factor, to an unknown's rows.
  void laplacian(int unknown, int axis, Number factor = 1);
  void mask(int unknown, Formula formula);

  /// Works out `system.axes` as the compiler would, and allocates and fills the arrays. Unknowns
  /// have margins, and start as noise, as do the right sides. Those are NaN where there is no row.
  void finish();

  /// Sets the owned points of one of the arrays.
  static void fill(Array &array, const Formula &formula);
  static Number value(const Array &array, const Point &point);
  /// Without pins.
  Operator op() const { return {system, inputs, {}}; }

  /// As `Solver` runs a method, singular systems included. A second call keeps the back end. Once
  /// it returns, the inputs that the method saw are spoilt: it is given copies.
  void set_up(const MethodEntry &entry, const Settings &settings);
  /// Also expects that the points with no row are left alone.
  Outcome solve();
  /// Collective. See `measure_residual`.
  double residual() const;
  /// Collective. All the points of an unknown, in the order of its array.
  std::vector<Number> solution(int unknown = 0) const;

  System system{run, {}, here};
  std::vector<Array *> inputs, unknowns, right_sides;
  Gauged gauged{system};

private:
  Array &declare(Text name, const std::vector<OperatorDim> &dims, Element element, int layout,
                 Index margin);
  SystemAxis classify(int axis) const;

  std::vector<Formula> formulas;
  std::vector<Array *> lent;
};

} // namespace fusion::solve
