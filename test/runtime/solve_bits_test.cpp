// The bits of a solution: on any split in a reproducible program, and after any earlier solves.
#include "elliptic.h"
#include "random_systems.h"

#include <cmath>
#include <numbers>

namespace fusion::solve {
namespace {

constexpr Rule neumann = Rule::neumann;
using Bits = std::vector<std::uint64_t>;
using Build = std::function<void(TestSystem &)>;

/// Those of the solution, the iterations and the residual. Unlike `==`, they tell zeros apart.
Bits solved_bits(TestSystem &test, const Settings &settings) {
  Outcome outcome = {0, 0};
  const auto solve = [&] {
    test.set_up(entry_of(settings.method), settings);
    outcome = test.solve();
  };
  EXPECT_EQ(failure_of(solve), "no failure") << name_of(settings.method);
  Bits bits = {static_cast<std::uint64_t>(outcome.iterations),
               std::bit_cast<std::uint64_t>(outcome.residual.value())};
  for (int u = 0; u < std::ssize(test.unknowns); ++u)
    for (const Number value : test.solution(u))
      for (const double part : {value.real(), value.imag()})
        bits.push_back(std::bit_cast<std::uint64_t>(part));
  return bits;
}

/// What an action gives on one thread, with ranks of which this one is the only.
template <class Action>
Bits alone(const Action &action) {
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  Bits bits = action(std::make_shared<Communicator>(MPI_COMM_SELF));
  omp_set_num_threads(threads);
  return bits;
}

void expect_same_bits(const Build &build, const Settings &settings,
                      const std::vector<Options> &splits = all_splits()) {
  const auto bits_on = [&](const Options &options, const std::shared_ptr<Communicator> &ranks) {
    TestSystem test(options, ranks);
    test.program.reproducible = true;
    build(test);
    return solved_bits(test, settings);
  };
  const Bits expected = alone([&](const auto &self) { return bits_on({}, self); });
  for (const Options &split : splits)
    EXPECT_TRUE(bits_on(split, world(1 << 20)) == expected)
        << name_of(settings.method) << " on " << split.wishes.splits[0];
}

/// The rings of `u[y, x]` along x, which leave a constant free unless `y` is a multiple of 3.
Build rings(Index count, Index points, Element element) {
  return [=](TestSystem &test) {
    const int x = test.axis("x", AxisKind::periodic, points);
    const int y = test.axis("y", AxisKind::range, count);
    test.layout({x, y});
    test.laplacian(test.unknown("u", {along(x), along(y)}, element), x);
    test.term(0, 0, {0, 0},
              test.input({along(y)}, [](const Point &p) { return p[0] % 3 == 0 ? -1 : 0; }));
    test.finish();
  };
}

TEST(SolveBits, RandomSpectralSystems) {
  for (int seed = 0; seed < RandomSystem::seeds() / 2; ++seed) {
    const auto bits_on = [&](const std::shared_ptr<Communicator> &ranks) {
      RandomSystem test(seed, Method::spectral, ranks);
      test.program.reproducible = true;
      return solved_bits(test, settings_for(Method::spectral));
    };
    EXPECT_TRUE(bits_on(world()) == alone(bits_on)) << seed;
  }
}

TEST(SolveBits, SingularSystemsOfEveryMethod) {
  const Elliptic form = {.sides = {nodes(9, neumann), periodic(11)},
                         .conductivity = [](const Position &p) { return 1 + p[0]; }};
  for (const Method method : {Method::banded, Method::spectral, Method::multigrid})
    expect_same_bits(rings(5, 13, Element::complex), settings_for(method));
  for (const Method method : {Method::banded, Method::multigrid})
    expect_same_bits([&](TestSystem &test) { form.build(test); }, settings_for(method));
}

TEST(SolveBits, MeansOfManySystemsAndOfLongOnes) {
  for (const auto &[count, points] : {std::pair(1100, 4), std::pair(2, 33001)}) {
    const std::vector<Options> along_x = {all_splits().back()};
    expect_same_bits(rings(count, points, Element::real), settings_for(Method::banded), along_x);

    TestSystem test(along_x[0], world(1 << 20));
    test.program.reproducible = true;
    rings(count, points, Element::real)(test);
    std::vector<Number> exact, plain;
    const Gauges gauges(test.op());
    gauges.mean(*test.unknowns[0], exact);
    test.program.reproducible = false;
    gauges.mean(*test.unknowns[0], plain);
    for (Index number = 0; number < count; ++number) {
      ASSERT_LT(std::abs(exact[number] - plain[number]), 1e-15) << number;
      ASSERT_EQ(exact[number] == 0.0, number % 3 == 0) << number;
    }
  }
}

TEST(SolveBits, EveryCycleAndIterationOfMultigrid) {
  const Profile one = uniform(1);
  const auto decades = [](const Position &p) {
    return std::pow(10, 2 * std::sin(2 * std::numbers::pi * p[1]));
  };
  const std::pair<Elliptic, Krylov> cases[] = {
      {{.sides = {periodic(95), cells(67, neumann)}, .stretch = {decades, one, one}}, Krylov::cg},
      {{.sides = {cells(71, neumann), periodic(61)}, .flow = {uniform(90), uniform(4)}},
       Krylov::gmres},
      {{.sides = {periodic(19), periodic(15), periodic(17)}}, Krylov::none}};
  for (const auto &[form, krylov] : cases) {
    Settings settings = settings_for(Method::multigrid, 1e-7);
    settings.krylov = krylov;
    const std::vector<Options> splits = all_splits();
    expect_same_bits([&form = form](TestSystem &test) { form.build(test); }, settings,
                     {splits[splits.size() / 2]});
  }
}

/// A restart sets up only the last operator, and must get the same from it.
void expect_no_trace(Method method, const std::vector<std::array<Formula, 3>> &operators) {
  const auto bits_from = [&](std::size_t first) {
    TestSystem test;
    const int x = test.axis("x", AxisKind::cells, 24), y = test.axis("y", AxisKind::periodic, 9);
    test.layout({x, y});
    test.unknown("u", {along(x, neumann), along(y)});
    for (const Index offset : {-1, 0, 1})
      test.term(0, 0, {offset, 0}, test.input({along(x)}, noise(0)));
    test.laplacian(0, y);
    test.finish();
    Bits bits;
    for (const auto &coefficients : std::span(operators).subspan(first)) {
      for (int term = 0; term < 3; ++term)
        TestSystem::fill(*test.inputs[term], coefficients[term]);
      TestSystem::fill(*test.unknowns[0], noise(7));
      bits = solved_bits(test, settings_of(method, {}, false));
    }
    return bits;
  };
  EXPECT_TRUE(bits_from(0) == bits_from(operators.size() - 1)) << name_of(method);
}

Formula all(double value) {
  return [value](const Point &) { return value; };
}

TEST(SolveBits, EarlierSingularOperatorsLeaveNoTrace) {
  // A one-sided difference moves the pin, and each operator has a response of its own.
  const std::array last = {all(1), all(-2.1), all(1.1)};
  for (const Method method : {Method::banded, Method::spectral})
    expect_no_trace(method, {{all(1), all(-1), all(0)}, last});
  for (const Method method : {Method::multigrid, Method::direct, Method::petsc})
    expect_no_trace(method, {{all(1.5), all(-3), all(1.5)}, last});
}

TEST(SolveBits, EarlierPivotsAndScalesLeaveNoTrace) {
  const auto wild = [](int seed) -> Formula {
    return [seed](const Point &p) { return std::pow(1e3, noise(seed)(p).real()); };
  };
  for (const Method method : {Method::banded, Method::spectral, Method::direct, Method::lowrank})
    for (const double diagonal : {2.0, -7.0})
      expect_no_trace(method,
                      {{wild(1), all(diagonal), wild(2)}, {wild(3), all(diagonal), wild(4)}});
}

} // namespace
} // namespace fusion::solve
