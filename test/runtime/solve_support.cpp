#include "solve_support.h"

#include "solve/fetch.h"
#include "solve/residual.h"

#include <cmath>
#include <cstring>

namespace fusion::solve {
namespace {

const Formula not_a_number = [](const Point &) { return Number(NAN, NAN); };

double next_uniform(std::uint64_t &state) {
  std::uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  state = bits ^ bits >> 31;
  return static_cast<double>(state >> 11) * 0x1p-52 - 1;
}

Place place_of(int unknown, const Point &point) {
  Place place = {unknown, {}};
  std::ranges::copy(point, place.index);
  return place;
}

} // namespace

Formula noise(int seed) {
  return [seed](const Point &point) {
    std::uint64_t state = seed;
    for (const Index index : point)
      next_uniform(state += index * 0xD1342543DE82EF95);
    const double re = next_uniform(state);
    return Number(re, next_uniform(state));
  };
}

Settings settings_for(Method method, double rtol) {
  Arguments arguments;
  arguments.rtol = rtol;
  return settings_of(method, arguments, false);
}

std::string failure_of(const std::function<void()> &action) {
  constexpr Text kinds[] = {"misfit", "singular", "not_finite", "not_converged", "unavailable"};
  try {
    action();
  } catch (const Failure &failure) {
    return fmt::format("{}: {}", kinds[failure.kind], failure.reason);
  }
  return "no failure";
}

int TestSystem::axis(Text name, AxisKind kind, Index n) {
  context.define_axis(name, kind, 0, 1, n, here);
  return static_cast<int>(run.domain.axes.size()) - 1;
}

int TestSystem::modes(Text name, int base) {
  context.define_modes(name, AxisKind::modes, base, here);
  return static_cast<int>(run.domain.axes.size()) - 1;
}

int TestSystem::layout(Items<int> axes) {
  context.declare_layout(run.domain.layouts.empty() ? "home" : "away", axes);
  return static_cast<int>(run.domain.layouts.size()) - 1;
}

Array &TestSystem::declare(Text name, const std::vector<OperatorDim> &dims, Element element,
                           int layout, Index margin) {
  Array &array = run.arrays.declare(name, element, layout, {}, forever);
  for (const OperatorDim &dim : dims)
    array.dims[array.rank++] = {dim.axis, dim.points, margin, margin, false};
  run.workload.add(array);
  return array;
}

int TestSystem::unknown(Text name, const std::vector<OperatorDim> &dims, Element element,
                        int layout) {
  system.unknowns.push_back({name, element, layout, dims, no_input, {}});
  unknowns.push_back(&declare(name, dims, element, layout, 1));
  right_sides.push_back(&declare("right side", dims, element, layout, 0));
  return static_cast<int>(unknowns.size()) - 1;
}

int TestSystem::link(LinkKind kind, const std::vector<OperatorDim> &dims,
                     const std::vector<int> &axes, const std::vector<int> &link_inputs,
                     const std::vector<int> &modes, Element element) {
  system.links.push_back({kind, element, dims, axes, link_inputs, modes, {}});
  return static_cast<int>(unknowns.size() + system.links.size()) - 1;
}

int TestSystem::input(const std::vector<OperatorDim> &dims, Formula formula, Element element,
                      int layout) {
  inputs.push_back(&declare("input", dims, element, dims.empty() ? replicated : layout, 0));
  formulas.push_back(std::move(formula));
  return static_cast<int>(inputs.size()) - 1;
}

int TestSystem::number(Number value) {
  return input(
      {}, [value](const Point &) { return value; },
      value.imag() == 0 ? Element::real : Element::complex);
}

void TestSystem::term(int reader, int source, const std::vector<Index> &offsets, int coefficient) {
  const int count = static_cast<int>(unknowns.size());
  const std::string name =
      source < count ? fmt::format("{}[{}]", unknowns[source]->name, fmt::join(offsets, ", "))
                     : fmt::format("link {}", source - count);
  (reader < count ? system.unknowns[reader].terms : system.links[reader - count].terms)
      .push_back({name, source, offsets, coefficient});
}

void TestSystem::laplacian(int unknown, int axis, Number factor) {
  const Unknown &shape = system.unknowns[unknown];
  for (const Index offset : {-1, 0, 1}) {
    std::vector<Index> offsets(shape.rank());
    offsets[shape.dim_along(axis)] = offset;
    term(unknown, unknown, offsets, number(offset == 0 ? -2.0 * factor : factor));
  }
}

void TestSystem::mask(int unknown, Formula formula) {
  Unknown &shape = system.unknowns[unknown];
  shape.mask = input(shape.dims, std::move(formula), Element::boolean, shape.layout);
}

SystemAxis TestSystem::classify(int axis) const {
  bool lacked = false, shifted = false, linked = false, picked = false;
  const auto note_shifts = [&](const std::vector<Term> &terms) {
    for (const Term &term : terms)
      if (!system.link_of(term))
        if (const int dim = system.unknowns[term.source].dim_along(axis); dim >= 0)
          shifted |= term.offsets[dim] != 0;
  };
  std::set<Points> locations;
  for (const Unknown &unknown : system.unknowns) {
    if (const int dim = unknown.dim_along(axis); dim >= 0)
      locations.insert(unknown.dims[dim].points);
    else
      lacked = true;
    note_shifts(unknown.terms);
  }
  for (const Link &link : system.links) {
    const bool acts = std::ranges::count(link.axes, axis) > 0;
    linked |= acts;
    picked |= acts && link.kind == LinkKind::pick;
    note_shifts(link.terms);
  }
  const Coupling coupling = lacked || linked                  ? Coupling::dense
                            : shifted || locations.size() > 1 ? Coupling::shifts
                                                              : Coupling::none;
  const bool varies =
      std::ranges::any_of(inputs, [&](const Array *input) { return dim_along(*input, axis) >= 0; });
  return {axis, coupling,
          system.axis(axis).wraps() && coupling != Coupling::none && !lacked && !picked && !varies};
}

void TestSystem::finish() {
  for (const Unknown &unknown : system.unknowns)
    for (const OperatorDim &dim : unknown.dims)
      if (std::ranges::count(system.axes, dim.axis, &SystemAxis::axis) == 0)
        system.axes.push_back(classify(dim.axis));
  context.allocate();
  for (std::size_t i = 0; i < inputs.size(); ++i)
    fill(*inputs[i], formulas[i]);
  const Operator whole = op();
  const Entries entries(whole, Terms::sparse);
  for (int u = 0; u < std::ssize(unknowns); ++u) {
    fill(*unknowns[u], noise(100 + u));
    fill(*right_sides[u], [&](const Point &point) {
      return (entries.is_solved(place_of(u, point)) ? noise(200 + u) : not_a_number)(point);
    });
  }
}

void TestSystem::fill(Array &array, const Formula &formula) {
  const Values values(array);
  Point point(array.rank);
  for_each_point(array.rank, array.owned, point.data(), [&] {
    const Number value = formula(point);
    if (array.element == Element::boolean)
      values.as<bool>(point.data()) = value.real() != 0;
    else if (array.element == Element::integer)
      values.as<Index>(point.data()) = std::llround(value.real());
    else
      values.set(point.data(), value);
  });
}

Number TestSystem::value(const Array &array, const Point &point) {
  return Values(array)[point.data()];
}

void TestSystem::set_up(const MethodEntry &entry, const Settings &settings) {
  if (lent.empty()) {
    gauged.use(entry.make(system, settings.method));
    for (const Array *input : inputs)
      lent.push_back(&run.arrays.allocate_like(*input, run.threads));
  }
  for (std::size_t i = 0; i < lent.size(); ++i)
    copy(lent[i]->element, lent[i]->rank, lent[i]->owned, View(*lent[i]), View(*inputs[i]));
  gauged.set_up(lent, settings);
  for (Array *input : lent)
    fill(*input, input->element == Element::boolean ? [](const Point &) { return Number(); }
                                                    : not_a_number);
}

Outcome TestSystem::solve() {
  const Operator whole = op();
  const Entries entries(whole, Terms::sparse);
  const auto without_rows = [&] {
    std::vector<Number> values;
    for (int u = 0; u < std::ssize(unknowns); ++u) {
      const Values from(*unknowns[u]);
      Place place = {u, {}};
      for_each_point(unknowns[u]->rank, unknowns[u]->owned, place.index, [&] {
        if (!entries.is_solved(place))
          values.push_back(from[place.index]);
      });
    }
    return values;
  };
  const std::vector<Number> before = without_rows();
  const Outcome outcome = gauged.solve(unknowns, right_sides);
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span<const Number>(without_rows())),
                                 std::as_bytes(std::span(before))))
      << "a point with no row has changed";
  return outcome;
}

double TestSystem::residual() const { return measure_residual(op(), unknowns, right_sides); }

std::vector<Number> TestSystem::solution(int unknown) const {
  const Array &array = *unknowns[unknown];
  const Box whole = run.domain.whole(array);
  const LocalArray all(system, array, [&](int) { return whole; });
  const Values from(all.array);
  std::vector<Number> values;
  Index point[max_rank];
  for_each_point(array.rank, whole, point, [&] { values.push_back(from[point]); });
  return values;
}

} // namespace fusion::solve
