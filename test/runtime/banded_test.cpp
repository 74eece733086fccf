// The method `banded`, and its kernels.
#include "random_systems.h"
#include "solve/banded/band.h"
#include "spectral/taps.h"

#include <numeric>

namespace fusion::solve {
namespace {

constexpr Rule neumann = Rule::neumann, dirichlet = Rule::dirichlet;

Outcome solve(TestSystem &test) {
  test.set_up(banded_entry, settings_for(Method::banded));
  return test.solve();
}

std::string failure_in(TestSystem &test) {
  test.finish();
  return failure_of([&] { solve(test); });
}

/// `u[x, y]`, with lines along x.
struct Lines : TestSystem {
  Lines(const Options &options, AxisKind kind, Index n, Rule rule, Index lines = 11)
      : TestSystem(options), x(axis("x", kind, n)), y(axis("y", AxisKind::range, lines)) {
    layout({x, y});
    unknown("u", {along(x, rule), along(y)});
  }

  int varying(const Formula &formula) { return input({along(x), along(y)}, formula); }

  const int x, y;
};

TEST(Banded, RandomSystemsHaveTheSameBitsOnAnySplit) {
  const auto alone = std::make_shared<Communicator>(MPI_COMM_SELF);
  for (int seed = 0; seed < RandomSystem::seeds(); ++seed) {
    SCOPED_TRACE(seed);
    RandomSystem test(seed, Method::banded), whole(seed, Method::banded, alone);
    test.expect_stable(solve(test));
    solve(whole);
    for (int u = 0; u < std::ssize(test.unknowns); ++u)
      EXPECT_EQ(test.solution(u), whole.solution(u));
  }
}

TEST(Banded, ThreadsShareManyTiles) {
  for (const Options &options : all_splits())
    for (const bool shared : {false, true}) {
      Lines test(options, AxisKind::cells, 37, dirichlet, 1201);
      test.laplacian(0, test.x);
      test.term(0, 0, {0, 0}, shared ? test.number(-1) : test.varying(noise(1)));
      test.finish();
      solve(test);
      EXPECT_LT(test.residual(), 1e-9);
    }
}

TEST(Banded, AMatrixThatLinesShareIsStoredOnce) {
  Lines test({}, AxisKind::cells, 500, dirichlet, 600);
  test.laplacian(0, test.x);
  test.finish();
  const auto backend = banded_entry.make(test.system, Method::banded);
  const Index before = test.run.memory.reserved_bytes();
  backend->set_up(test.op(), settings_for(Method::banded));
  EXPECT_LE(test.run.memory.reserved_bytes() - before, 3 * 500 * Index{sizeof(double)});
}

TEST(Banded, TheForecastIsNearWhatItTakes) {
  for (const Options &options : all_splits()) {
    Lines test(options, AxisKind::cells, 48, dirichlet, 4800);
    for (const Index offset : {-1, 0, 1})
      test.term(0, 0, {offset, 0}, test.varying([=](const Point &) { return offset ? 1 : -3; }));
    test.finish();
    const auto taken = [&] {
      const Index before = test.run.memory.reserved_bytes();
      const auto backend = banded_entry.make(test.system, Method::banded);
      backend->set_up(test.op(), settings_for(Method::banded));
      return test.run.ranks().most(test.run.memory.reserved_bytes() - before);
    };
    // The first also takes the buffers that all exchanges share.
    taken();
    const Index forecast =
        banded_entry.forecast_bytes(test.system, test.run.domain, Method::banded);
    EXPECT_NEAR(taken(), forecast, 0.1 * forecast);
  }
}

TEST(Banded, UnderflowIsNoSignOfASingularMatrix) {
  Lines test({}, AxisKind::cells, 20, dirichlet);
  test.laplacian(0, test.x, 1.7);
  test.finish();
  TestSystem::fill(*test.right_sides[0], [](const Point &p) { return 1e-322 * noise(1)(p); });
  EXPECT_LT(solve(test).residual.value(), 1e-14);
}

TEST(Banded, LaterCallsTakeNoMemoryAndFollowTheCoefficients) {
  for (const Options &options : all_splits()) {
    Lines test(options, AxisKind::periodic, 9, Rule::none);
    test.laplacian(0, test.x);
    const int diagonal = test.varying([](const Point &) { return 2.0; });
    test.term(0, 0, {0, 0}, diagonal);
    test.finish();
    solve(test);
    EXPECT_LT(test.residual(), 1e-13);
    const Index before = test.run.memory.reserved_bytes();
    TestSystem::fill(*test.inputs[diagonal], [](const Point &p) { return -1.0 - p[0] - p[1]; });
    solve(test);
    EXPECT_LT(test.residual(), 1e-14);
    EXPECT_FALSE(test.solve().residual);
    EXPECT_EQ(test.run.memory.reserved_bytes(), before);
  }
}

TEST(Banded, PivotsWhateverTheScalesOfRowsAndUnknowns) {
  for (const double row_scale : {1e-30, 1.0, 1e30})
    for (const double unit : {1e-19, 1.0, 1e19}) {
      // 1e-12 p + q = 1 and p + q = 2, with q in other units.
      TestSystem test;
      const int x = test.axis("x", AxisKind::range, 9);
      test.layout({x});
      const int p = test.unknown("p", {along(x)}), q = test.unknown("q", {along(x)});
      test.term(p, p, {0}, test.number(1e-12 * row_scale));
      test.term(p, q, {0}, test.number(row_scale / unit));
      test.term(q, p, {0}, test.number(1));
      test.term(q, q, {0}, test.number(1 / unit));
      test.finish();
      TestSystem::fill(*test.right_sides[p], [&](const Point &) { return row_scale; });
      TestSystem::fill(*test.right_sides[q], [](const Point &) { return 2.0; });
      solve(test);
      EXPECT_NEAR(test.solution(p)[4].real(), 1 + 1e-12, 1e-15);
      EXPECT_NEAR(test.solution(q)[4].real() / unit, 1 - 1e-12, 1e-15);
    }
}

TEST(Banded, FreeConstantsAreFixed) {
  for (const Options &options : all_splits())
    for (const AxisKind kind : {AxisKind::periodic, AxisKind::nodes, AxisKind::cells})
      for (const bool shared : {false, true}) {
        Lines test(options, kind, 7, kind == AxisKind::periodic ? Rule::none : neumann, 2);
        test.laplacian(0, test.x);
        if (!shared)
          test.term(0, 0, {0, 0}, test.varying([](const Point &p) { return -1.0 * p[1]; }));
        test.finish();
        solve(test);
        EXPECT_LT(test.residual(), 1e-13);
      }
}

TEST(Banded, FailuresReachEveryRank) {
  const auto at_one_point = [](double value) {
    return [value](const Point &p) { return p == Point{3, 9} ? value : 1; };
  };
  for (const Options &options : all_splits()) {
    Lines zero(options, AxisKind::cells, 5, dirichlet), nan(options, AxisKind::cells, 5, dirichlet),
        given(options, AxisKind::cells, 5, dirichlet), bare(options, AxisKind::cells, 5, dirichlet);
    zero.term(0, 0, {0, 0}, zero.varying(at_one_point(0)));
    zero.term(0, 0, {1, 0}, zero.number(0.5));
    EXPECT_EQ(failure_in(zero), "singular: the matrix is singular");
    nan.laplacian(0, nan.x);
    nan.term(0, 0, {1, 0}, nan.varying(at_one_point(NAN)));
    EXPECT_EQ(failure_in(nan), "not_finite: a coefficient is not finite");
    given.laplacian(0, given.x);
    given.finish();
    TestSystem::fill(*given.right_sides[0], at_one_point(INFINITY));
    EXPECT_HAS(failure_of([&] { solve(given); }), "not_finite: the right side");
  }
}

TEST(Banded, RoundingDoesNotHideASingularMatrix) {
  // The rows of this Neumann problem are scaled by column, so that they do not sum to zero.
  Lines test({}, AxisKind::cells, 3000, Rule::value, 1);
  const auto flux = [](Index face) { return face % 3000 == 0 ? 0 : 2 + noise(1)({face}).real(); };
  for (const Index offset : {-1, 0, 1})
    test.term(0, 0, {offset, 0}, test.varying([=](const Point &p) {
      const double left = flux(p[0]), right = flux(p[0] + 1);
      return (offset < 0   ? left
              : offset > 0 ? right
                           : -left - right) *
             (2 + noise(2)({p[0] + offset}).real());
    }));
  test.finish();
  double residual = 1;
  failure_of([&] { residual = solve(test).residual.value(); });
  EXPECT_GT(residual, 1e-3);
}

TEST(Banded, RefusesLargeBlocksByName) {
  TestSystem test;
  const int x = test.axis("x", AxisKind::cells, 300), y = test.axis("y", AxisKind::cells, 257);
  test.layout({x, y});
  test.unknown("u", {along(x, dirichlet), along(y, dirichlet)});
  test.laplacian(0, x);
  test.laplacian(0, y);
  EXPECT_EQ(failure_in(test),
            "misfit: 'u[0, -1]' makes blocks of 257 coupled points, and the most is 256");
  EXPECT_EQ(banded_entry.forecast_bytes(test.system, test.run.domain, Method::banded), 0);
}

/// Solves for one group of random matrices, and gives the first lane's solution.
std::vector<double> first_solution(banded::BandForm form, int vector_lanes) {
  const auto fill = [&](int lanes, Index width, const auto &value) {
    std::vector<double> cells;
    for (Index row = 0; row < form.rows; ++row)
      for (Index column = 0; column < width; ++column)
        for (Index part = 0; part <= form.cell.is_complex; ++part)
          for (Index lane = 0; lane < lanes; ++lane)
            cells.push_back(value(row, column, noise(3)({row, column, part, lane}).real()));
    return cells;
  };
  std::vector<double> scratch(form.rows * banded::group_lanes);
  std::vector<double> band =
      fill(form.cell.lanes, form.width(), [&](Index row, Index column, double value) {
        const Index distance = column - form.below();
        if (distance < -std::min(form.lower, row) ||
            distance > std::min(form.upper, form.rows - 1 - row))
          return 0.0;
        return distance == 0 && !form.pivots ? value + 8 : value;
      });
  std::vector<double> values =
      fill(vector_lanes, 1, [](Index, Index, double value) { return value; });
  EXPECT_EQ(banded::factor(form, band.data(), 1, scratch.data()), banded::Verdict::sound);
  EXPECT_TRUE(banded::substitute(form, band.data(),
                                 {values.data(), 1, {vector_lanes, form.cell.is_complex}}));
  std::vector<double> first;
  for (std::size_t i = 0; i < values.size(); i += vector_lanes)
    first.push_back(values[i]);
  return first;
}

TEST(Band, EveryWidthOfVectorGivesTheBitsOfOneLine) {
  for (const auto &[lower, upper] : {std::pair(1, 1), {3, 1}, {6, 9}})
    for (const bool is_complex : {false, true})
      for (const bool pivots : {false, true}) {
        banded::BandForm form = {13, lower, upper, {1, is_complex}, pivots, 128};
        const std::vector<double> alone = first_solution(form, 1);
        for (; form.vector_bits <= widest_vector_bits(); form.vector_bits *= 2)
          for (const int lanes : {1, banded::group_lanes}) {
            form.cell.lanes = lanes;
            EXPECT_EQ(first_solution(form, banded::group_lanes), alone);
            EXPECT_EQ(first_solution(form, lanes), alone);
          }
      }
}

TEST(Band, EveryWidthOfVectorCopiesLinesInAndOut) {
  constexpr Index lanes = banded::group_lanes, count = 11;
  for (int bits = 128; bits <= widest_vector_bits(); bits *= 2)
    for (const Index parts : {1, 2})
      for (const auto &[lane_step, point_step] :
           {std::pair<Index, Index>(1, lanes), {count, 1}, {3, 24}}) {
        std::vector<double> array(parts * 3 * lanes * count), back = array,
                                                              cells(parts * lanes * count);
        std::iota(array.begin(), array.end(), 1);
        Index offsets[lanes];
        for (Index lane = 0; lane < lanes; ++lane)
          offsets[lane] = lane * lane_step * parts * 8;
        const auto lines = [&, step = point_step](std::vector<double> &memory) {
          return banded::Lines{reinterpret_cast<std::byte *>(memory.data()),
                               parts == 1 ? Element::real : Element::complex, step * parts * 8,
                               offsets};
        };
        const banded::Bundle tile = {0, 1, lanes, bits};
        const banded::Cells own = {cells.data(), parts == 2, parts * lanes, 0};
        banded::gather(tile, own, lines(array), count);
        banded::accumulate(tile, own, lines(array), count, 1);
        banded::scatter(tile, own, lines(back), count);
        for (const Point &p : points_of(3, {{{0, count}, {0, parts}, {0, lanes}}})) {
          const Index at = (p[0] * point_step + p[2] * lane_step) * parts + p[1];
          EXPECT_EQ(cells[(p[0] * parts + p[1]) * lanes + p[2]], 2 * array[at]);
          EXPECT_EQ(back[at], 2 * array[at]);
        }
      }
}

} // namespace
} // namespace fusion::solve
