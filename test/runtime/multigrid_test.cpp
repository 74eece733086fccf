#include "elliptic.h"

#include <cmath>
#include <numbers>

namespace fusion::solve {
namespace {

constexpr Rule dirichlet = Rule::dirichlet, neumann = Rule::neumann;
constexpr double rtol = 1e-10;
using P = const Position &;

Options spread_along(Text axis) { return split_as(fmt::format("{}:{}", axis, world()->size())); }

Settings with_krylov(Krylov krylov) {
  Settings settings = settings_for(Method::multigrid, rtol);
  settings.krylov = krylov;
  return settings;
}

/// Solves, checks the residual, and gives the iterations.
Index solve_checked(TestSystem &test, const Settings &settings = with_krylov(Krylov::automatic)) {
  Outcome outcome{};
  EXPECT_EQ(failure_of([&] {
              test.set_up(multigrid_entry, settings);
              outcome = test.solve();
            }),
            "no failure");
  EXPECT_LE(outcome.residual.value_or(1), settings.rtol);
  // The two residuals are rounded differently.
  EXPECT_LE(test.residual(), 1.1 * settings.rtol);
  return outcome.iterations;
}

Index iterations(const Elliptic &form, const Settings &settings = with_krylov(Krylov::automatic)) {
  TestSystem test({}, world(1 << 20));
  form.build(test);
  return solve_checked(test, settings);
}

double in_ball(P p) { return std::hypot(p[0] - 0.45, p[1] - 0.52, p[2] ? p[2] - 0.5 : 0) < 0.23; }
Profile ball_of(double value) {
  return [value](P p) { return in_ball(p) != 0 ? value : 1; };
}
Profile wave_of_decades(int axis) {
  return [axis](P p) { return std::pow(10, 2 * std::sin(2 * std::numbers::pi * p[axis])); };
}

TEST(Multigrid, TakesEveryEndAndTinySizes) {
  const Side ends[] = {periodic(0),
                       nodes(0),
                       cells(0),
                       nodes(0, neumann),
                       {AxisKind::cells, 0, neumann, dirichlet},
                       {AxisKind::nodes, 0, dirichlet, neumann, Points::half},
                       {AxisKind::cells, 0, dirichlet, neumann, Points::half},
                       {AxisKind::nodes, 0, Rule::value}};
  constexpr Index sizes[] = {1, 2, 3, 19, 4, 27, 14};
  int count = 0;
  for (Side x : ends)
    for (Side y : ends) {
      x.n = std::max<Index>(sizes[count % 7], 1 + (x.kind == AxisKind::nodes));
      y.n = std::max<Index>(sizes[(count / 7 + 3 * count) % 7], 1 + (y.kind == AxisKind::nodes));
      SCOPED_TRACE(fmt::format("case {}, of {} by {}", count, x.n, y.n));
      EXPECT_LE(iterations({.sides = {x, y}, .elements = count++ % 3 == 0}), 12);
    }
}

TEST(Multigrid, NeedsNoMoreCyclesOnFinerMeshes) {
  const auto hollow = [](Index n) {
    return iterations({.sides = {nodes(n), nodes(n)},
                       .conductivity = [](P p) { return 1 + p[0] + 2 * p[1] * p[1]; },
                       .hole = in_ball});
  };
  EXPECT_LE(hollow(33), 7);
  EXPECT_LE(hollow(150), 7);
}

TEST(Multigrid, TakesWiderStencils) {
  EXPECT_LE(iterations({.sides = {nodes(41), cells(38)}, .elements = true}), 8);
  EXPECT_LE(iterations({.sides = {nodes(40), nodes(40)}, .diagonal = 1}), 8);
  EXPECT_LE(iterations({.sides = {nodes(14), periodic(13), cells(15, neumann)}}), 10);
  EXPECT_LE(iterations({.sides = {periodic(9), nodes(10), periodic(11)}, .elements = true}), 9);
}

TEST(Multigrid, TakesJumpsAndHoles) {
  const std::vector square = {nodes(45), nodes(42)};
  EXPECT_LE(iterations({.sides = square, .conductivity = ball_of(1e4)}), 15);
  EXPECT_LE(iterations({.sides = square, .conductivity = ball_of(1e-6), .elements = true}), 15);
  EXPECT_LE(iterations({.sides = square, .hole = in_ball, .identity_in_hole = true}), 10);
  EXPECT_LE(iterations({.sides = {cells(14), cells(13), cells(12)}, .conductivity = ball_of(1e4)}),
            16);
}

TEST(Multigrid, FactorsALargerMeshForManyIslands) {
  const auto islands = [](P p) {
    return noise(3)({std::lround(50 * p[0]), std::lround(50 * p[1])}).real() > 0.2 ? 1e4 : 1;
  };
  EXPECT_LE(iterations({.sides = {nodes(70), nodes(70)}, .conductivity = islands}), 20);
}

TEST(Multigrid, TakesAnyAnisotropy) {
  const Profile one = uniform(1), strong = uniform(1e4);
  const std::vector square = {nodes(43), periodic(45)};
  EXPECT_LE(iterations({.sides = square, .stretch = {strong, one, one}}), 10);
  EXPECT_LE(iterations({.sides = square, .stretch = {one, strong, one}}), 10);
  EXPECT_LE(iterations({.sides = square, .stretch = {wave_of_decades(1), one, one}}), 12);
  EXPECT_LE(iterations({.sides = {cells(17), periodic(15), nodes(18)},
                        .stretch = {wave_of_decades(1), one, wave_of_decades(0)}}),
            14);
}

TEST(Multigrid, TakesScaledRowsOfEitherSign) {
  const std::vector square = {nodes(41), nodes(44, neumann)};
  EXPECT_LE(iterations({.sides = square, .scale = uniform(-1e150)}), 8);
  EXPECT_LE(iterations({.sides = square, .scale = ball_of(-1e3)}), 10);
  EXPECT_LE(iterations({.sides = square, .conductivity = ball_of(1e2), .scale = ball_of(1e-2)}),
            14);
}

TEST(Multigrid, TakesFlows) {
  const std::vector square = {nodes(60), nodes(57)};
  EXPECT_LE(iterations({.sides = square, .flow = {uniform(20), uniform(-10)}}), 10);
  EXPECT_LE(iterations({.sides = square, .flow = {uniform(1e4), uniform(-6e3)}}), 18);
  EXPECT_LE(iterations({.sides = square, .flow = {uniform(250), uniform(60)}, .centred = true}),
            30);
}

TEST(Multigrid, SolvesSingularSystems) {
  const auto shear = [](P p) { return 9 * std::cos(2 * std::numbers::pi * p[0]); };
  const Profile one = uniform(1);
  EXPECT_LE(iterations({.sides = {periodic(33), periodic(49)}}), 9);
  EXPECT_LE(iterations({.sides = {nodes(40, neumann), cells(37, neumann)}}), 10);
  EXPECT_LE(iterations({.sides = {periodic(40), periodic(38)}, .flow = {shear, uniform(4)}}), 12);
  EXPECT_LE(iterations({.sides = {cells(36, neumann), cells(9, neumann)}, .flow = {uniform(200)}}),
            20);
  EXPECT_LE(iterations({.sides = {cells(40, neumann), periodic(39)},
                        .stretch = {wave_of_decades(1), one, one}}),
            12);
}

TEST(Multigrid, RunsAloneOrUnderEitherKrylovMethod) {
  for (const Krylov krylov : {Krylov::none, Krylov::cg, Krylov::gmres}) {
    EXPECT_LE(iterations({.sides = {nodes(35), cells(30)}}, with_krylov(krylov)), 8);
    EXPECT_LE(iterations({.sides = {nodes(35, neumann), periodic(30)}}, with_krylov(krylov)), 12);
  }
}

TEST(Multigrid, GivesTheSameBitsOnAnySplit) {
  const Profile one = uniform(1);
  const Elliptic forms[] = {
      {.sides = {periodic(131), cells(101)}, .conductivity = ball_of(100), .hole = in_ball},
      {.sides = {nodes(25), periodic(21), cells(22)}, .stretch = {wave_of_decades(1), one, one}}};
  const int threads = omp_get_max_threads();
  for (const Elliptic &form : forms) {
    const auto solution = [&](TestSystem &&test) {
      form.build(test);
      test.set_up(multigrid_entry, with_krylov(Krylov::automatic));
      test.solve();
      return test.solution();
    };
    omp_set_num_threads(1);
    const auto alone = solution(TestSystem({}, std::make_shared<Communicator>(MPI_COMM_SELF)));
    omp_set_num_threads(threads);
    // The first has slabs already, and the second has to move.
    const std::vector<Options> splits = all_splits();
    const Options &split = &form == forms ? splits.back() : splits[(splits.size() - 1) / 2];
    EXPECT_TRUE(solution(TestSystem(split, world(1 << 20))) == alone) << split.wishes.splits[0];
  }
}

/// A complex unknown whose batch axis `s` lies between `x` and `y`, and which lacks the axis `w`.
struct Batch : TestSystem {
  /// `decay` is the reaction of each system.
  Batch(Options options, Index systems, const std::function<double(Index)> &decay)
      : TestSystem(std::move(options)) {
    const int x = axis("x", AxisKind::cells, 23), s = axis("s", AxisKind::range, systems);
    const int y = axis("y", AxisKind::periodic, 10), w = axis("w", AxisKind::periodic, 6);
    layout({x, s, y, w});
    const int u = unknown("u", {along(x, neumann), along(s), along(y)}, Element::complex);
    laplacian(u, x);
    laplacian(u, y, 2);
    term(u, u, {0, 0, 0},
         decay ? input({along(s)}, [decay](const Point &p) { return -decay(p[0]); }) : number(-1));
    finish();
  }
};

TEST(Multigrid, SolvesBatchesOnEverySplit) {
  for (const Text axis : {"x", "s", "y", "w"})
    for (const Index systems : {2, 12}) {
      SCOPED_TRACE(fmt::format("{} systems, split along {}", systems, axis));
      Batch differing(spread_along(axis), systems, [](Index s) { return 0.01 * (s % 3); });
      EXPECT_LE(solve_checked(differing), 10);
      Batch alike(spread_along(axis), systems, nullptr);
      EXPECT_LE(solve_checked(alike), 10);
    }
}

TEST(Multigrid, GivesEachSystemItsOwnTolerance) {
  Batch test({}, 3, nullptr);
  constexpr double sizes[] = {1e-200, 0, 1e200};
  TestSystem::fill(*test.right_sides[0], [&](const Point &p) { return -sizes[p[1]]; });
  test.set_up(multigrid_entry, with_krylov(Krylov::automatic));
  test.solve();
  const std::vector<Number> u = test.solution();
  for (std::size_t n = 0; n < u.size(); ++n)
    ASSERT_LE(std::abs(u[n] - sizes[n / 10 % 3]), 1e-8 * sizes[n / 10 % 3]) << n;
}

TEST(Multigrid, FindsSystemsThatOnlyZerosSetApart) {
  TestSystem test;
  const int x = test.axis("x", AxisKind::periodic, 7), y = test.axis("y", AxisKind::periodic, 400);
  test.layout({x, y});
  const int u = test.unknown("u", {along(x), along(y)});
  test.laplacian(u, x, 0);
  test.laplacian(u, y);
  test.finish();
  EXPECT_LE(solve_checked(test), 10);
}

TEST(Multigrid, StartsFromTheUnknownUnlessThatIsUseless) {
  TestSystem test;
  Elliptic{.sides = {nodes(30), nodes(31)}}.build(test);
  const Index first = solve_checked(test);
  EXPECT_EQ(test.solve().iterations, 0);
  for (const double start : {1e250, std::nan("")}) {
    TestSystem::fill(*test.unknowns[0], [=](const Point &) { return start; });
    EXPECT_EQ(solve_checked(test), first);
  }
}

TEST(Multigrid, SetsUpAgainInTheSameMemory) {
  TestSystem test;
  Elliptic{.sides = {nodes(50), periodic(47)}, .stretch = {uniform(30), uniform(1)}}.build(test);
  solve_checked(test);
  const Index reserved = test.run.memory.reserved_bytes();
  for (int again = 0; again < 5; ++again)
    solve_checked(test);
  EXPECT_EQ(test.run.memory.reserved_bytes(), reserved);
  // Now the levels have other shapes, and the operator is not symmetric.
  for (std::size_t n = 0; n < test.inputs.size(); ++n)
    TestSystem::fill(*test.inputs[n], [=](const Point &) { return n == 2 ? 4.1 : n ? -1 : -1.1; });
  EXPECT_LE(solve_checked(test), 10);
}

TEST(Multigrid, StopsAtTheRoundingFloorOnlyIfItMay) {
  TestSystem test;
  Elliptic{.sides = {nodes(30), nodes(31)}}.build(test);
  Settings settings = settings_for(Method::multigrid, 1e-19);
  test.set_up(multigrid_entry, settings);
  EXPECT_EQ(failure_of([&] { test.solve(); }),
            "not_converged: rounding keeps the residual above rtol = 1e-19");
  settings.accept_rounding_floor = true;
  test.set_up(multigrid_entry, settings);
  EXPECT_LE(test.solve().iterations, 15);
  EXPECT_LT(test.residual(), 1e-13);
}

TEST(Multigrid, FailsOnEveryRank) {
  const auto failure = [](const std::function<void(TestSystem &, Settings &)> &spoil) {
    TestSystem test;
    Elliptic{.sides = {nodes(30), nodes(31)}}.build(test);
    Settings settings = with_krylov(Krylov::automatic);
    spoil(test, settings);
    return failure_of([&] {
      test.set_up(multigrid_entry, settings);
      test.solve();
    });
  };
  const auto put = [](Array *array, double value) {
    if (const Point point = {20, 21}; contains(2, array->owned, point.data()))
      at<double>(*array, point) = value;
  };
  EXPECT_EQ(failure([](TestSystem &, Settings &settings) { settings.max_iterations = 2; }),
            "not_converged: 2 iterations did not reach rtol = 1e-10");
  EXPECT_HAS(failure([&](TestSystem &test, Settings &) { put(test.right_sides[0], INFINITY); }),
             "not_finite: the right side");
  EXPECT_HAS(failure([&](TestSystem &test, Settings &) { put(test.inputs[0], NAN); }),
             "not_finite: a coefficient");
  EXPECT_HAS(failure([&](TestSystem &test, Settings &) { put(test.inputs[2], 0); }),
             "misfit: the coefficient of 'u' at its own point is zero");
  EXPECT_HAS(failure([&](TestSystem &test, Settings &) {
               for (Array *input : test.inputs)
                 put(input, 0);
             }),
             "singular: ");
}

TEST(Multigrid, RefusesASingularSystemWithNoSolution) {
  TestSystem test;
  Elliptic{.sides = {cells(24, neumann), cells(25, neumann)},
           .conductivity = [](P p) { return std::abs(p[0] - 0.5) > 1e-9; }}
      .build(test);
  Settings settings = with_krylov(Krylov::automatic);
  settings.accept_rounding_floor = true;
  test.set_up(multigrid_entry, settings);
  EXPECT_HAS(failure_of([&] { test.solve(); }), "not_converged: ");
}

} // namespace
} // namespace fusion::solve
