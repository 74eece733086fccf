// An operator's rows, against formulas that apply it directly.
#include "solve_support.h"

#include <numbers>

namespace fusion::solve {
namespace {

using Row = std::map<Point, Number>;

/// Compares each row that this rank owns; `expected` may leave zeros in its own.
void expect_rows(const TestSystem &test, int unknown, Index rows,
                 const std::function<Row(const Point &)> &expected, Terms terms = Terms::all) {
  const Operator op = test.op();
  const Entries entries(op, terms);
  const auto point_of = [&](const Place &place) {
    return Point(place.index, place.index + test.unknowns[place.unknown]->rank);
  };
  Index visited = 0;
  entries.for_each_solved(unknown, [&](const Place &place) {
    std::vector<Entry> row;
    entries.row(place, row);
    Row left = expected(point_of(place));
    std::set<Point> columns;
    for (const Entry &entry : row) {
      EXPECT_NE(entry.weight, 0.0);
      EXPECT_TRUE(columns.insert(point_of(entry.column)).second);
      left[point_of(entry.column)] -= entry.weight;
    }
    for (const auto &[column, difference] : left)
      EXPECT_LT(std::abs(difference), 1e-13) << fmt::format(
          "row {}, column {}", fmt::join(point_of(place), " "), fmt::join(column, " "));
    ++visited;
  });
  EXPECT_EQ(test.run.ranks().combine(visited, Combiner::sum), rows);
}

TEST(Entries, FoldsReadsByTheRules) {
  TestSystem test;
  const int nodes = test.axis("x", AxisKind::nodes, 4), cells = test.axis("c", AxisKind::cells, 2);
  const int ring = test.axis("y", AxisKind::periodic, 3);
  const auto image = [&](OperatorDim dim, Index index) {
    const std::optional<Image> found = test.system.fold(dim, index);
    return found ? fmt::format("{:+} {}", found->sign, found->index) : "0";
  };
  const OperatorDim mixed = along(nodes, Rule::dirichlet, Rule::neumann);
  EXPECT_EQ(image(mixed, 0), "0");
  EXPECT_EQ(image(mixed, -1), "-1 1");
  EXPECT_EQ(image(mixed, 3), "+1 3");
  EXPECT_EQ(image(mixed, 4), "+1 2");
  EXPECT_EQ(image(mixed, 6), "0");
  EXPECT_EQ(image(mixed, 7), "-1 1");
  EXPECT_EQ(image(along(nodes, Rule::dirichlet, Rule::value, Points::half), -1), "-1 0");
  EXPECT_EQ(image(along(nodes, Rule::dirichlet, Rule::value, Points::half), 3), "0");
  EXPECT_EQ(image(along(cells, Rule::dirichlet), 2), "-1 1");
  EXPECT_EQ(image(along(cells, Rule::dirichlet), 4), "+1 0");
  EXPECT_EQ(image(along(cells), -1), "0");
  EXPECT_EQ(image(along(ring), -4), "+1 2");
}

TEST(Entries, MergesColumnsAndSkipsWallsAndMasks) {
  for (const Options &options : all_splits()) {
    TestSystem test(options);
    const int x = test.axis("x", AxisKind::nodes, 5), y = test.axis("y", AxisKind::periodic, 2);
    test.layout({x, y});
    const int u = test.unknown("u", {along(y), along(x, Rule::dirichlet, Rule::neumann)});
    test.laplacian(u, x);
    test.laplacian(u, y, 10);
    test.mask(u, [](const Point &p) { return p != Point{1, 2}; });
    test.finish();
    expect_rows(test, u, 7, [](const Point &p) {
      Row row = {{p, -22}, {{1 - p[0], p[1]}, 20}};
      row[{p[0], p[1] == 4 ? 3 : p[1] + 1}] += 1;
      row[{p[0], p[1] - 1}] += p[1] > 1;
      return row;
    });
  }
}

TEST(Entries, FollowsPicksWithinSumsWhoseInputsLieElsewhere) {
  for (Options options : all_splits()) {
    options.wishes.splits[0].insert(0, "home=");
    TestSystem test(options);
    const int x = test.axis("x", AxisKind::cells, 5), y = test.axis("y", AxisKind::periodic, 4);
    const int e = test.axis("e", AxisKind::range, 3);
    test.layout({x, y});
    const int away = test.layout({e, y});
    const int u = test.unknown("u", {along(x), along(y)});
    const auto index = [&](int axis, Index step) {
      return test.input(
          {along(e), along(axis)}, [step](const Point &p) { return p[1] + step * (p[0] - 1.0); },
          Element::integer, away);
    };
    const int pick =
        test.link(LinkKind::pick, {along(x), along(y)}, {x, y}, {index(x, 2), index(y, 1)});
    test.term(pick, u, {0, 0}, test.input({along(y), along(x)}, noise(1)));
    const int sum = test.link(LinkKind::sum, {along(x), along(y), along(e)}, {e});
    test.term(sum, pick, {}, test.input({along(e), along(y)}, noise(2), Element::real, away));
    test.term(u, sum, {}, test.number(2));
    test.finish();
    EXPECT_TRUE(Entries::is_sparse(test.system));
    expect_rows(test, u, 20, [](const Point &p) {
      Row row;
      for (Index k = 0; k < 3; ++k) {
        const Index i = std::clamp<Index>(p[0] + 2 * (k - 1), 0, 4), j = (p[1] + k + 3) % 4;
        row[{i, j}] += 2 * noise(1)({j, i}).real() * noise(2)({k, p[1]}).real();
      }
      return row;
    });
  }
}

TEST(Entries, AFilterIsAConvolution) {
  for (const Element element : {Element::real, Element::complex})
    for (const Options &options : all_splits()) {
      TestSystem test(options);
      const int x = test.axis("x", AxisKind::cells, 3), y = test.axis("y", AxisKind::periodic, 6);
      const int m = test.modes("m", y);
      test.layout({x, y});
      const int u = test.unknown("u", {along(x), along(y)}, element);
      const int multiplier = test.input({along(m), along(x)}, noise(3), Element::complex);
      const int filter =
          test.link(LinkKind::filter, {along(y), along(x)}, {y}, {multiplier}, {m}, element);
      test.term(filter, u, {0, 0}, test.input({along(y)}, noise(4)));
      test.term(u, filter, {}, test.number(1));
      test.term(u, u, {0, 0}, test.number(5));
      test.finish();
      EXPECT_FALSE(Entries::is_sparse(test.system));
      expect_rows(test, u, 18, [](const Point &p) { return Row{{p, 5}}; }, Terms::sparse);
      expect_rows(test, u, 18, [&](const Point &p) {
        Row row = {{p, 5}};
        for (Index j = 0; j < 6; ++j)
          for (Index k = 0; k < 6; ++k) {
            const Number wave = std::polar(1.0, std::numbers::pi / 3 * (k - 3.0) * (p[1] - j));
            const Number weight = noise(3)({k, p[0]}) * wave * noise(4)({j}).real() / 6.0;
            row[{p[0], j}] += element == Element::real ? weight.real() : weight;
          }
        return row;
      });
    }
}

} // namespace
} // namespace fusion::solve
