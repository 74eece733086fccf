// The methods that go through PETSc.
#include "solve/petsc/petsc_backend.h"
#include "solve_support.h"

#include <cmath>
#include <csignal>

namespace fusion::solve {
namespace {

constexpr Method all_methods[] = {Method::direct, Method::lowrank, Method::petsc, Method::bddc,
                                  Method::fetidp};

Settings with_options(const std::string &options, Method method = Method::petsc) {
  Settings settings = settings_of(method, {}, false);
  settings.options = options;
  settings.prefix = "u_";
  return settings;
}

Outcome solved(TestSystem &test, const Settings &settings, const MethodEntry &entry = petsc_entry) {
  test.set_up(entry, settings);
  return test.solve();
}

/// Solves from noise, and checks the residual.
Outcome expect_solved(TestSystem &test, const Settings &settings,
                      const MethodEntry &entry = petsc_entry) {
  SCOPED_TRACE(name_of(settings.method));
  Outcome outcome = {};
  EXPECT_EQ(failure_of([&] { outcome = solved(test, settings, entry); }), "no failure");
  EXPECT_LE(test.residual(), 1.01 * settings.rtol);
  return outcome;
}

/// The Laplacian on a rectangle, to which a test may add.
struct Plane : TestSystem {
  Plane(Index nx, Index ny, Rule rule = Rule::dirichlet, Element element = Element::real,
        Options options = {})
      : TestSystem(std::move(options)), x(axis("x", AxisKind::nodes, nx)),
        y(axis("y", AxisKind::periodic, ny)), dims{along(x, rule), along(y)},
        plain{along(x), along(y)} {
    layout({x, y});
    u = unknown("u", dims, element);
  }

  void add_laplacian() {
    laplacian(u, x);
    laplacian(u, y);
  }
  void finish_laplacian() {
    add_laplacian();
    finish();
  }

  int x, y, u = 0;
  std::vector<OperatorDim> dims, plain;
};

Formula around(double middle, int seed) {
  return [=](const Point &point) { return middle + 0.5 * noise(seed)(point); };
}

TEST(Petsc, EveryMethodTakesHolesIdentityRowsAndCorners) {
  const auto is_fixed = [](const Point &p) { return p[0] == 7 || (p[0] + 3 * p[1]) % 17 == 0; };
  for (const Method method : all_methods)
    for (const Options &split : all_splits()) {
      Plane test(15, 13, Rule::dirichlet, Element::real, split);
      test.mask(test.u, [](const Point &p) { return p[1] != 6 && (p[0] > 8 || p[1] < 9); });
      for (const Index i : {-1, 0, 1})
        for (const Index j : {-1, 0, 1})
          test.term(test.u, test.u, {i, j}, test.input(test.dims, [=](const Point &p) {
            const bool centre = i == 0 && j == 0;
            return is_fixed(p) ? centre : centre ? 8 : -1 + 0.3 * static_cast<double>(i);
          }));
      test.finish();
      expect_solved(test, settings_for(method));
    }
}

TEST(Petsc, EveryMethodTakesAFreeConstantAndComplexWeights) {
  for (const Method method : all_methods) {
    Plane neumann(9, 8, Rule::neumann);
    neumann.finish_laplacian();
    neumann.set_up(petsc_entry, settings_for(method, 1e-12));
    neumann.solve();
    EXPECT_LT(neumann.residual(), 1e-10) << name_of(method);

    Plane waves(10, 7, Rule::dirichlet, Element::complex);
    waves.laplacian(waves.u, waves.x, {1, 0.2});
    waves.laplacian(waves.u, waves.y);
    waves.term(waves.u, waves.u, {0, 0},
               waves.input(waves.dims, around(-0.5, 1), Element::complex));
    waves.finish();
    expect_solved(waves, settings_for(method));
  }
}

TEST(Petsc, RanksMayHaveNoRows) {
  for (const Method method : all_methods)
    for (const Index last_row : {-1, 1, 2}) {
      Plane test(8, 2);
      test.mask(test.u,
                [=](const Point &p) { return p[0] <= last_row || p[0] == 4 * last_row - 2; });
      test.finish_laplacian();
      expect_solved(test, settings_for(method));
    }
}

TEST(Petsc, SubdomainMethodsNeedFewIterationsIn3D) {
  for (const Method method : {Method::bddc, Method::fetidp}) {
    TestSystem test;
    const int x = test.axis("x", AxisKind::cells, 12), y = test.axis("y", AxisKind::cells, 11),
              z = test.axis("z", AxisKind::cells, 10);
    test.layout({x, y, z});
    const int u = test.unknown("u", {along(x, Rule::dirichlet, Rule::neumann),
                                     along(y, Rule::neumann), along(z, Rule::neumann)});
    for (const int axis : {x, y, z})
      test.laplacian(u, axis);
    test.finish();
    const Outcome outcome = expect_solved(test, settings_for(method));
    EXPECT_LE(outcome.iterations, 25);
    EXPECT_EQ(outcome.factor_entries.has_value(), test.system.ranks().size() == 1);
  }
}

TEST(Petsc, EachSystemOfABatchMeetsItsTolerance) {
  for (const Method method : all_methods) {
    TestSystem test;
    const int s = test.axis("s", AxisKind::range, 5), x = test.axis("x", AxisKind::nodes, 9),
              y = test.axis("y", AxisKind::nodes, 8);
    test.layout({s, x});
    const int u =
        test.unknown("u", {along(x, Rule::dirichlet), along(s), along(y, Rule::dirichlet)});
    test.laplacian(u, x);
    test.laplacian(u, y);
    test.finish();
    constexpr double scales[] = {1, 1e-200, 0, 1e200, 1e-9};
    test.fill(*test.right_sides[u],
              [&](const Point &p) { return scales[p[1]] * noise(1)({p[0], p[2]}); });
    test.fill(*test.unknowns[u], [](const Point &p) { return p[1] == 4 ? NAN : 1.0; });
    solved(test, settings_for(method, 1e-12));
    const std::vector<Number> values = test.solution();
    for (const Point &p : points_of(3, {{{1, 8}, {1, 5}, {1, 7}}}))
      ASSERT_NEAR(values[(p[0] * 5 + p[1]) * 8 + p[2]].real(),
                  scales[p[1]] * values[p[0] * 40 + p[2]].real(), 1e-10 * scales[p[1]]);
  }
}

TEST(Petsc, UnknownsOfEveryShapeAreCoupled) {
  for (const Method method : {Method::direct, Method::lowrank, Method::petsc}) {
    Plane test(9, 7, Rule::neumann, Element::complex);
    const int line = test.unknown("line", {along(test.y)}), scalar = test.unknown("scalar", {});
    const auto sum = [&](const std::vector<int> &axes, Element element) {
      return test.link(LinkKind::sum, test.plain, axes, {}, {}, element);
    };
    const int along_x = sum({test.x}, Element::complex),
              all = sum({test.x, test.y}, Element::complex);
    const int of_line = test.link(LinkKind::sum, {along(test.y)}, {test.y});
    const int index = test.input(
        test.plain, [](const Point &p) { return static_cast<double>(p[0] - 2 * p[1]); },
        Element::integer);
    const int picked =
        test.link(LinkKind::pick, {along(test.y)}, {test.y}, {index}, {}, Element::complex);
    test.add_laplacian();
    test.term(along_x, test.u, {0, 1}, test.input(test.plain, noise(2), Element::complex));
    test.term(picked, along_x, {}, test.number(0.1));
    test.term(all, test.u, {0, 0}, test.number(-0.05));
    test.term(of_line, line, {0}, test.input({along(test.y)}, around(1, 3)));
    for (const int source : {picked, all})
      test.term(test.u, source, {}, test.number(1));
    test.term(test.u, line, {-1}, test.number({0, 1}));
    test.term(line, line, {0}, test.number(3));
    test.term(line, scalar, {}, test.number(1));
    test.term(scalar, of_line, {}, test.number(1));
    test.finish();
    expect_solved(test, settings_for(method));

    const double own = test.value(*test.unknowns[scalar], {}).real();
    EXPECT_EQ(own, test.system.ranks().combine(own, Combiner::max));
    EXPECT_EQ(own, test.system.ranks().combine(own, Combiner::min));
  }
}

TEST(Petsc, AMeanLeavesTheFactorsSparse) {
  Plane test(24, 24, Rule::neumann);
  const int mean = test.link(LinkKind::sum, test.plain, {test.x, test.y});
  test.term(mean, test.u, {0, 0}, test.number(1.0 / 576));
  test.term(test.u, mean, {}, test.number(-1));
  test.finish_laplacian();
  EXPECT_LT(expect_solved(test, settings_for(Method::direct)).factor_entries, 576 * 576 / 8);
}

/// Adds a second derivative along y, and a filter of a filter.
void add_filters(Plane &test, Element element) {
  const int m = test.modes("m", test.y);
  const int second = test.input({along(m)}, [&test, m](const Point &p) {
    return -0.3 * std::pow(test.system.axis(m).mode(p[0]), 2);
  });
  const int rough = test.input({along(test.x), along(m)}, noise(4), Element::complex);
  const auto filter = [&](int multiplier) {
    return test.link(LinkKind::filter, test.plain, {test.y}, {multiplier}, {m}, element);
  };
  const int derivative = filter(second), inner = filter(rough), outer = filter(rough);
  test.laplacian(test.u, test.x);
  test.term(derivative, test.u, {0, 0}, test.number(1));
  test.term(inner, test.u, {1, 0}, test.input(test.plain, noise(5), element));
  test.term(outer, inner, {}, test.input(test.plain, noise(6), element));
  test.term(test.u, derivative, {}, test.input(test.plain, around(1, 7)));
  test.term(test.u, outer, {}, test.number(0.05));
  test.finish();
}

const MethodEntry without_dense_rows = {
    [](const System &system, Method) { return petsc::make_backend(system, 0); }, nullptr};

TEST(Petsc, FiltersAreFactoredOrIterated) {
  for (const Element element : {Element::real, Element::complex})
    for (const int way : {0, 1, 2}) {
      Plane test(7, element == Element::real ? 12 : 9, Rule::dirichlet, element);
      add_filters(test, element);
      const Outcome outcome =
          expect_solved(test, settings_for(way == 2 ? Method::petsc : Method::direct),
                        way == 1 ? without_dense_rows : petsc_entry);
      EXPECT_EQ(outcome.iterations > 0, way > 0);
      EXPECT_LT(outcome.iterations, 100);
    }
}

TEST(Petsc, FiltersAreFactoredWhenTheIterationFails) {
  Plane test(7, 8);
  add_filters(test, Element::real);
  Settings settings = settings_for(Method::direct);
  settings.max_iterations = 2;
  EXPECT_EQ(expect_solved(test, settings, without_dense_rows).iterations, 0);
}

TEST(Petsc, SubdomainMethodsRefuseAFilter) {
  Plane test(7, 8);
  add_filters(test, Element::real);
  EXPECT_EQ(failure_of([&] { solved(test, settings_for(Method::bddc)); }),
            "misfit: 'link 0' couples distant points");
}

TEST(Petsc, ValuesSymmetryAndMasksMayChange) {
  for (const Method method : all_methods) {
    Plane test(11, 6);
    const int shift = test.input(test.dims, around(-1, 1)), drift = test.number(0);
    test.term(test.u, test.u, {0, 0}, shift);
    test.term(test.u, test.u, {1, 0}, drift);
    test.mask(test.u, [](const Point &) { return 1; });
    test.finish_laplacian();
    const auto change = [&](int input, const Formula &formula) {
      test.fill(*test.inputs[input], formula);
      expect_solved(test, settings_for(method));
    };
    change(shift, around(-1, 1));
    change(shift, around(-2, 2));
    change(drift, [](const Point &) { return 0.4; });
    change(test.system.unknowns[0].mask, [](const Point &p) { return p[0] < 3 && p[1] < 3; });
    change(test.system.unknowns[0].mask, [](const Point &p) { return p[0] != 5; });
  }
}

TEST(Petsc, AMatrixMayBeFactoredByOneRankAndThenByAll) {
  Plane test(104, 102);
  test.mask(test.u, [](const Point &) { return 1; });
  test.finish_laplacian();
  for (const Index rows : {7, 104, 30}) {
    test.fill(*test.inputs[test.system.unknowns[0].mask],
              [=](const Point &p) { return p[0] < rows; });
    test.fill(*test.right_sides[0], noise(1));
    expect_solved(test, settings_for(Method::direct));
  }
}

TEST(Petsc, AnIterationStartsFromThePresentValues) {
  Plane test(12, 12);
  test.finish_laplacian();
  EXPECT_GT(expect_solved(test, settings_for(Method::petsc)).iterations, 1);
  EXPECT_EQ(test.solve().iterations, 0);
}

TEST(Petsc, ANegativeMatrixSuitsPositivePreconditioners) {
  Plane test(12, 12);
  test.finish_laplacian();
  const Settings settings = with_options("-ksp_type cg -pc_type bjacobi -sub_pc_type icc");
  EXPECT_LT(expect_solved(test, settings).iterations, 40);
}

TEST(Petsc, OptionsMayAskForSubdomains) {
  for (const Text options : {"-ksp_type cg -pc_type bddc", "-ksp_type fetidp"}) {
    Plane test(12, 12);
    test.finish_laplacian();
    EXPECT_LT(expect_solved(test, with_options(options)).iterations, 20);
  }
}

TEST(Petsc, MumpsGetsMoreWorkspaceWhenItAsks) {
  // No diagonal entry can be a pivot, and these options keep MUMPS from foreseeing that.
  Plane test(40, 40);
  test.term(test.u, test.u, {0, 0}, test.number(1e-9));
  for (const Point &offsets : {Point{1, 0}, {-1, 0}, {0, 1}, {0, -1}})
    test.term(test.u, test.u, offsets, test.input(test.dims, noise(3 * offsets[0] + offsets[1])));
  test.finish();
  Settings settings = settings_for(Method::direct, 1e-8);
  settings.options = "-mat_mumps_icntl_14 1 -mat_mumps_icntl_6 0 -mat_mumps_cntl_1 0.9";
  expect_solved(test, settings);
}

TEST(Petsc, TheUsersToleranceIsHeldByTheTrueResidual) {
  Plane test(20, 20);
  test.finish_laplacian();
  Settings settings = with_options("-ksp_type gmres -pc_type jacobi -ksp_rtol 1e-2");
  settings.command_line = {"-u_ksp_rtol", "1e-5", "-u_pc_type", "sor"};
  const Outcome outcome = solved(test, settings);
  EXPECT_LE(outcome.residual, 1e-5);
  EXPECT_GT(outcome.residual, 1e-9);
  EXPECT_NEAR(test.residual(), *outcome.residual, 1e-12);
}

TEST(Petsc, UnusedOptionsAreNamedOnce) {
  Plane test(6, 6);
  test.finish_laplacian();
  testing::internal::CaptureStderr();
  for (int repeat = 0; repeat < 2; ++repeat)
    solved(test, with_options("-ksp_tyep cg -pc_type jacobi"));
  const std::string text = testing::internal::GetCapturedStderr();
  const std::string warning = "test.fus:3:5: warning: PETSc has not used -ksp_tyep; check the "
                              "spelling, and that it suits the other options\n";
  EXPECT_EQ(test.system.ranks().combine(Index{text == warning}, Combiner::sum), 1);
  EXPECT_TRUE(text.empty() || text == warning) << text;
}

TEST(Petsc, BadOptionsFailOnEveryRankAndSpoilNothing) {
  Plane test(20, 20);
  test.finish_laplacian();
  const auto failure_with = [&](Text options) {
    return failure_of([&] { solved(test, with_options(options)); });
  };
  EXPECT_HAS(failure_with("-ksp_type nonesuch"), "nonesuch");
  EXPECT_HAS(failure_with("-ksp_rtol tiny"), "unavailable: PETSc stopped: ");
  EXPECT_HAS(failure_with("ksp_type cg"), "'ksp_type' is neither an option");
  EXPECT_EQ(failure_with("-ksp_max_it 3"),
            "not_converged: 3 iterations did not reach rtol = 1e-12");
  EXPECT_HAS(failure_with("-ksp_type preonly -pc_type jacobi"), "not_converged");
  EXPECT_EQ(failure_with("-ksp_type cg -pc_type jacobi"), "no failure");
}

TEST(Petsc, SingularSystemsAndNaNsFail) {
  for (const Method method : all_methods) {
    SCOPED_TRACE(name_of(method));
    Plane test(7, 6, Rule::neumann);
    const int shift = test.input(test.dims, around(-1, 1));
    test.term(test.u, test.u, {0, 0}, shift);
    test.finish_laplacian();
    Settings settings = with_options("", method);
    settings.max_iterations = 50;
    const auto failure = [&] { return failure_of([&] { solved(test, settings); }); };
    const auto spot = [](double there) {
      return [=](const Point &p) { return p[0] == 6 && p[1] == 5 ? there : -1; };
    };
    // The mode that alternates along y, and is constant along x, gives zero.
    test.fill(*test.inputs[shift], [](const Point &) { return 4; });
    const std::string singular = failure();
    EXPECT_TRUE(singular.starts_with("singular") || singular.starts_with("not_converged"))
        << singular;
    test.fill(*test.inputs[shift], spot(NAN));
    EXPECT_EQ(failure(), "not_finite: a coefficient is NaN or infinite");
    test.fill(*test.inputs[shift], spot(-2));
    EXPECT_EQ(failure(), "no failure");
    test.fill(*test.right_sides[0], spot(INFINITY));
    EXPECT_HAS(failure(), "not_finite: the right side");
  }
}

TEST(Petsc, SignalsAreLeftAlone) {
  Plane test(5, 5);
  test.finish_laplacian();
  expect_solved(test, settings_for(Method::direct));
  for (const int signal : {SIGTERM, SIGUSR1, SIGHUP, SIGPIPE}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) << signal;
  }
}

} // namespace
} // namespace fusion::solve
