// What lies round the methods: choosing one, falling back, and failing.
#include "dense_method.h"
#include "solve/equation.h"
#include "solve_support.h"

namespace fusion::solve {
namespace {

/// Stands for `spectral`, which it finds unfit; for `banded`, with which it leaves a large
/// residual; and for the iterative methods, with which it diverges.
class Faulty final : public Backend {
public:
  bool pins() const override { return false; }

  void set_up(const Operator &, const Settings &given) override {
    settings = given;
    if (settings.method == Method::spectral)
      throw Failure{Failure::misfit, "'u[x+1]' varies"};
  }

  Outcome solve(std::span<Array *const> unknowns, std::span<const Array *const>) override {
    if (settings.method == Method::banded)
      return {0, 0.25};
    TestSystem::fill(*unknowns[0], [](const Point &) { return 1e200; });
    throw Failure{Failure::not_converged,
                  fmt::format("{} iterations did not reach rtol = {}", settings.max_iterations,
                              settings.rtol),
                  3.5};
  }

private:
  Settings settings{};
};

const MethodEntry &fake_entry(Method method) {
  static const MethodEntry faulty = {
      [](const System &, Method) -> std::unique_ptr<Backend> { return std::make_unique<Faulty>(); },
      nullptr};
  return method == Method::direct ? dense_entry : faulty;
}

constexpr int unset = MethodArguments::unset;
constexpr MethodArguments defaults = {unset, unset, unset, nullptr, nullptr};

/// `c u = 6`, at five points.
struct Division : TestSystem {
  Division(Items<Method> methods, bool automatic, const std::string &option = "") {
    const int x = axis("x", AxisKind::cells, 5);
    layout({x});
    unknown("u", {along(x)});
    input({along(x)}, [](const Point &) { return 2; });
    finish();
    fill(*unknowns[0], [](const Point &) { return 0; });
    fill(*right_sides[0], [](const Point &) { return 6; });
    const Choice choice = option.empty() ? Choice() : parse_choice(option);
    equation = std::make_unique<Equation>(
        run,
        SystemShape{{{"u", Element::real, 0, {along(x)}, no_input, {{"u", 0, {0}, 0}}}},
                    {},
                    {{x, Coupling::none, false}},
                    methods,
                    automatic,
                    {{Method::bddc, "'u' is read at a pick"}}},
        option.empty() ? nullptr : &choice, here, fake_entry);
  }

  /// The input is spoilt between the two calls.
  std::string divide_by(double c, const MethodArguments &arguments = defaults) {
    return error_of([&] {
      fill(*inputs[0], [c](const Point &) { return c; });
      equation->set_operator({inputs[0]}, arguments);
      fill(*inputs[0], [](const Point &) { return NAN; });
      equation->solve({unknowns[0]}, {right_sides[0]});
    });
  }

  std::unique_ptr<Equation> equation;
};

TEST(Equation, FallsBackOnceAndKeepsToTheMethodThatWorks) {
  Division test({Method::spectral, Method::multigrid, Method::direct}, true);
  for (const double c : {2, 3}) {
    EXPECT_EQ(test.divide_by(c), "no error");
    EXPECT_EQ(test.solution(), std::vector<Number>(5, 6 / c));
  }
  const Report::Solve row = test.equation->summarise();
  EXPECT_EQ(row.method, "direct");
  EXPECT_EQ(row.calls, 2);
  EXPECT_EQ(row.set_ups, 3);
  EXPECT_EQ(row.factor_entries, 25);
  ASSERT_EQ(row.abandoned.size(), 2U);
  EXPECT_EQ(row.abandoned[1].second, "100 iterations did not reach rtol = 1e-12");
}

TEST(Equation, ARestartGoesOnWithTheMethodThatWasFallenBackOn) {
  Division first({Method::multigrid, Method::direct}, true);
  EXPECT_EQ(first.equation->fall_back(), std::nullopt);
  first.divide_by(2);
  EXPECT_EQ(first.equation->fall_back(), Method::direct);
  for (const bool is_set_up : {false, true}) {
    Division test({Method::multigrid, Method::direct}, true);
    if (is_set_up)
      test.equation->set_operator({test.inputs[0]}, defaults);
    test.equation->resume_with(Method::direct);
    EXPECT_EQ(test.equation->fall_back(), Method::direct);
    if (!is_set_up)
      test.equation->set_operator({test.inputs[0]}, defaults);
    test.equation->solve({test.unknowns[0]}, {test.right_sides[0]});
    EXPECT_EQ(test.solution(), std::vector<Number>(5, 3));
    EXPECT_EQ(test.equation->summarise().abandoned.at(0).second,
              "it had failed before the restart");
  }
  Division chosen({Method::multigrid, Method::direct}, true, "u=multigrid");
  chosen.equation->resume_with(Method::direct);
  EXPECT_HAS(chosen.divide_by(2), "by 'multigrid': 100 iterations");
}

TEST(Solvers, FallBacksPassThroughTheirText) {
  const auto resumed = [](const std::string &text) {
    TestRun test;
    for (const Text name : {"u", "u", "v"})
      test.run.solvers.declare(test.run,
                               {{{name, Element::real, replicated, {}, no_input, {}}},
                                {},
                                {},
                                {Method::banded, Method::direct},
                                true,
                                {}},
                               here);
    test.run.solvers.resume(text);
    return test.run.solvers.fall_backs();
  };
  EXPECT_EQ(resumed(""), "");
  EXPECT_EQ(resumed("solve 0: v=direct\nsolve 1: u=direct\nsolve 2: v=petsc\nsolve 12: v=direct\n"),
            "solve 1: u=direct\n");
}

TEST(Equation, AFailureGivesTheLineTheReasonsAndTheResidual) {
  EXPECT_EQ(Division({Method::multigrid, Method::direct}, true).divide_by(1e-20),
            "1 test.fus:3:5: error: cannot solve for 'u' by 'multigrid': 100 iterations did not "
            "reach rtol = 1e-12 (relative residual 3.5); nor by 'direct': a pivot is zero "
            "(relative residual 1)");
  EXPECT_HAS(Division({Method::banded}, false).divide_by(2),
             "singular, or too nearly so (relative residual 0.25)");
  EXPECT_HAS(Division({Method::spectral}, false).divide_by(2),
             "'spectral': 'u[x+1]' varies; use 'direct', which fits");
}

TEST(Equation, AnOperatorThatIsNeverSolvedMayBeSingular) {
  Division test({Method::spectral, Method::direct}, true);
  TestSystem::fill(*test.inputs[0], [](const Point &) { return 1e-20; });
  test.equation->set_operator({test.inputs[0]}, defaults);
  EXPECT_EQ(test.divide_by(2), "no error");
  EXPECT_EQ(test.solution(), std::vector<Number>(5, 3));
}

TEST(Equation, AChoiceKeepsTheSpecsAccuracy) {
  const auto stop = [](const std::string &option) {
    return Division({Method::multigrid}, false, option).divide_by(2, {1e-7, 9, unset, {}, {}});
  };
  EXPECT_HAS(stop(""), "9 iterations did not reach rtol = 1e-07");
  EXPECT_HAS(stop("u=multigrid(rtol: 0.01)"), "9 iterations did not reach rtol = 0.01");
  EXPECT_HAS(stop("u=petsc"), "'petsc': 10000 iterations did not reach rtol = 1e-07");
  EXPECT_EQ(error_of([&] { stop("u=bddc"); }),
            "2 test.fus:3:5: error: --solver: 'bddc' does not fit the equation for 'u': 'u' is "
            "read at a pick; use 'multigrid', which fits");
}

TEST(Equation, RefusesBadArguments) {
  Division test({Method::multigrid}, false);
  for (const double rtol : {0.0, -1.0, 1.0, double{NAN}})
    EXPECT_HAS(test.divide_by(2, {rtol, unset, unset, {}, {}}), "but must lie between 0 and 1");
  EXPECT_HAS(test.divide_by(2, {unset, -1, unset, {}, {}}), "max_iterations is -1");
  EXPECT_HAS(test.divide_by(2, {unset, unset, unset, "gc", {}}), "krylov is \"gc\"");
}

TEST(Choice, IsSpeltAsInTheLanguage) {
  const Choice multigrid =
      parse_choice(R"(φ = multigrid(rtol: 1e-8, krylov: "gmres" ,max_iterations:7))");
  EXPECT_EQ(multigrid.unknown, "φ");
  EXPECT_EQ(multigrid.arguments.rtol, 1e-8);
  EXPECT_EQ(multigrid.arguments.krylov, "gmres");
  EXPECT_EQ(multigrid.arguments.max_iterations, 7);
  EXPECT_EQ(parse_choice("u=lowrank(eps: .5)").arguments.eps, 0.5);
  EXPECT_EQ(parse_choice("u=direct()").method, Method::direct);
  for (const Text text : {R"(u=petsc("-a 1,2 -b", rtol: 1e-3))", "u=petsc(-a 1,2 -b)"})
    EXPECT_EQ(parse_choice(text).arguments.options, "-a 1,2 -b");
}

TEST(Choice, SaysWhatIsWrong) {
  for (const auto &[text, message] : std::initializer_list<std::pair<Text, Text>>{
           {"direct", "2 error: --solver direct: expected UNKNOWN=METHOD"},
           {"u=multigird", "did you mean 'multigrid'?"},
           {"u=", "choose from spectral, banded"},
           {"u=direct(rtol: 1)", "'direct' takes no arguments"},
           {"u=multigrid(eps: 1)", "choose from rtol, max_iterations, krylov"},
           {"u=multigrid(rtol=1)", "expected 'rtol: VALUE'"},
           {"u=multigrid(rtol: tiny)", "rtol is 'tiny', but must be a number"},
           {"u=multigrid(rtol: nan)", "rtol is nan, but must lie between"},
           {"u=multigrid(max_iterations: 1.5)", "must be a whole number"},
           {"u=lowrank(eps: .1, eps: .2)", "eps is given twice"},
           {"u=lowrank(eps: .1", "expected ',' or ')'"},
           {"u=petsc(\"-a)", "no closing quote"},
           {"u=petsc() x", "unexpected 'x'"}})
    EXPECT_HAS(error_of([given = text] { parse_choice(given); }), message);
}

} // namespace
} // namespace fusion::solve
