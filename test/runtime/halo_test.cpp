// Random halos, against a point-by-point reading of the language's definition.
#include "support.h"

#include <random>

namespace fusion {
namespace {

constexpr int rank = 3;
constexpr Text names[rank] = {"x", "y", "z"};

class Case {
public:
  Case(unsigned seed, Index least_size) : random(seed), test(choose_grid()) {
    Context &context = test.context;
    for (int dim = 0; dim < rank; ++dim)
      choose_dim(dim, least_size);
    needs = {pick(2) == 0, true};
    context.declare_layout("d", {0, 1, 2});
    array = &context.declare_array("u", Element::real, 0, {dims[0], dims[1], dims[2]}, forever);
    for (int dim = 0; dim < rank; ++dim)
      for (int side = 0; side < 2 && rules[dim].low_rule != Rule::none; ++side)
        declare_given(dim, side);
    context.allocate();
    for (const Given &given : givens)
      fill_given(given);
    halo = &context.declare_halo(*array, {rules[0], rules[1], rules[2]}, needs, here);
  }

  void check() {
    for (const Point &point : points_of(rank, array->window))
      at<double>(*array, point) = is_in(array->owned, point) ? label(point) : -1;
    std::array<const Array *, 6> list{};
    std::ranges::transform(givens, list.begin(), &Given::array);
    halo->start(*array, {list[0], list[1], list[2], list[3], list[4], list[5]});
    expect_right([&](const Point &point) { return !waits(point); });
    // `finish` must read no owned point, as the caller may have moved on.
    for (const Point &point : points_of(rank, array->owned))
      at<double>(*array, point) = -2;
    halo->finish();
    expect_right([&](const Point &point) { return !is_in(array->owned, point); });
  }

private:
  struct Given {
    int dim, side;
    const Array *array;
  };

  int pick(int count) { return static_cast<int>(random() % count); }
  const Axis &axis(int dim) const { return test.run.domain.axes[dim]; }
  Index count(int dim) const { return axis(dim).count(dims[dim].points); }
  Rule rule(int dim, int side) const { return side ? rules[dim].high_rule : rules[dim].low_rule; }

  static bool is_in(const Box &box, const Point &point) {
    for (int dim = 0; dim < rank; ++dim)
      if (point[dim] < box[dim].begin || point[dim] >= box[dim].end)
        return false;
    return true;
  }

  Options choose_grid() {
    int parts[rank] = {1, 1, 1};
    for (int left = world()->size(), factor = 2; left > 1; ++factor)
      for (; left % factor == 0; left /= factor)
        parts[pick(rank)] *= factor;
    return split_as(fmt::format("x:{},y:{},z:{}", parts[0], parts[1], parts[2]));
  }

  void choose_dim(int dim, Index least_size) {
    const auto kind = static_cast<AxisKind>(pick(4));
    const Index size = least_size + (kind == AxisKind::nodes) + pick(2) * pick(8);
    test.context.define_axis(names[dim], kind, 0, static_cast<double>(size), size, here);
    const Points points = kind != AxisKind::range && pick(2) ? Points::half : Points::whole;
    rules[dim] = {pick(4), pick(4), Rule::none, Rule::none, false};
    dims[dim] = {dim, points, rules[dim].low + pick(2), rules[dim].high + pick(2), false};
    if (kind == AxisKind::periodic || pick(5) == 0)
      return;
    for (Rule *side : {&rules[dim].low_rule, &rules[dim].high_rule})
      *side = kind == AxisKind::range ? Rule::value : static_cast<Rule>(1 + pick(3));
    rules[dim].ghosts = pick(5) > 0;
  }

  /// It has the other axes out of order, and for `value` all of the rule's own axis.
  void declare_given(int dim, int side) {
    const Dim a = dims[(dim + 2) % rank], b = dims[(dim + 1) % rank];
    const Dim own = {dim, dims[dim].points, 8, 8, true};
    const auto declare = [&](Items<Dim> list) {
      return &test.context.declare_array("g", Element::real, 0, list, forever);
    };
    givens.push_back(
        {dim, side, rule(dim, side) == Rule::value ? declare({a, own, b}) : declare({a, b})});
  }

  double given_at(int dim, int side, Point point) const {
    for (int other = 0; other < rank; ++other)
      point[other] = axis(other).wrap(point[other]);
    if (rule(dim, side) != Rule::value)
      point[dim] = 0;
    return 3 * label(point) + 7 * dim + side;
  }

  void fill_given(const Given &given) const {
    for (const Point &own : points_of(given.array->rank, given.array->window)) {
      Point point(rank);
      for (int dim = 0; dim < given.array->rank; ++dim)
        point[given.array->dims[dim].axis] = own[dim];
      at<double>(*given.array, own) = given_at(given.dim, given.side, point);
    }
  }

  /// The array as the rules of the dimensions up to `dim` extend it.
  double expected(Point point, int dim) const {
    if (dim < 0)
      return label(point);
    const Index i = point[dim] = axis(dim).wrap(point[dim]), last = count(dim) - 1;
    const bool on_walls = axis(dim).on_walls(dims[dim].points);
    const int side = i > 0;
    if (on_walls && (i == 0 || i == last) && rule(dim, side) == Rule::dirichlet)
      return given_at(dim, side, point);
    if (i >= 0 && i <= last)
      return expected(point, dim - 1);
    const double given = given_at(dim, side, point);
    if (rule(dim, side) == Rule::value)
      return given;
    const Index twice_wall = side ? 2 * last + !on_walls : -Index{!on_walls};
    point[dim] = twice_wall - i;
    const double image = expected(point, dim);
    if (rule(dim, side) == Rule::dirichlet)
      return 2 * given - image;
    return image + given * (axis(dim).coordinate(dims[dim].points, i) -
                            axis(dim).coordinate(dims[dim].points, point[dim]));
  }

  bool is_needed(const Point &point) const {
    int away = 0;
    for (int dim = 0; dim < rank; ++dim) {
      const Index i = point[dim];
      const bool ghost = !axis(dim).wraps() && (i < 0 || i >= count(dim));
      if (i < array->slots[dim].begin - rules[dim].low ||
          i >= array->slots[dim].end + rules[dim].high || (ghost && !rules[dim].ghosts))
        return false;
      away += i < array->owned[dim].begin || i >= array->owned[dim].end;
    }
    return away <= 1 || needs.corners;
  }

  bool waits(const Point &point) const {
    for (int dim = 0; dim < rank; ++dim)
      if ((point[dim] < array->slots[dim].begin && halo->remote(dim, 0)) ||
          (point[dim] >= array->slots[dim].end && halo->remote(dim, 1)))
        return true;
    return false;
  }

  template <class Filter>
  void expect_right(Filter filter) const {
    for (const Point &point : points_of(rank, array->window))
      if (is_needed(point) && filter(point)) {
        ASSERT_EQ(at<double>(*array, point), expected(point, rank - 1))
            << "at " << testing::PrintToString(point);
      }
  }

  std::mt19937 random;
  TestRun test;
  Dim dims[rank] = {};
  HaloDim rules[rank] = {};
  HaloNeeds needs = {};
  Array *array = nullptr;
  std::vector<Given> givens;
  Halo *halo = nullptr;
};

TEST(Halo, MatchesTheDefinitionOnTinyAxes) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Case random(seed, 1);
    random.check();
    random.check();
  }
}

TEST(Halo, MatchesTheDefinitionOnLongerAxes) {
  for (unsigned seed = 1000; seed < 1030; ++seed) {
    SCOPED_TRACE(seed);
    Case(seed, 12).check();
  }
}

TEST(Halo, AppliesRulesToComplexAndIntArrays) {
  TestRun test;
  Context &context = test.context;
  context.define_axis("x", AxisKind::cells, 0, 4, 2, here);
  Array &z = context.declare_array("z", Element::complex, replicated, {whole(0, 1)}, forever);
  Array &g = context.declare_array("g", Element::complex, replicated, {}, forever);
  Array &n = context.declare_array("n", Element::integer, replicated, {whole(0, 1)}, forever);
  Array &h = context.declare_array("h", Element::integer, replicated, {}, forever);
  context.allocate();
  at<Complex>(z, {0}) = at<Complex>(z, {1}) = {1, 2};
  at<Complex>(g, {}) = {10, 20};
  at<Index>(n, {0}) = 7;
  at<Index>(h, {}) = 2;
  context.declare_halo(z, {{1, 1, Rule::dirichlet, Rule::neumann, true}}, {}, here)
      .fill(z, {&g, &g});
  context.declare_halo(n, {{1, 1, Rule::dirichlet, Rule::value, true}}, {}, here).fill(n, {&h, &h});
  EXPECT_EQ(at<Complex>(z, {-1}).im, 38);
  EXPECT_EQ(at<Complex>(z, {2}).re, 21);
  EXPECT_EQ(at<Index>(n, {-1}), -3);
  EXPECT_EQ(at<Index>(n, {2}), 2);
}

TEST(Halo, SendsOnlyTheSideThatIsNeededAndThreadsShareLargeFaces) {
  TestRun test;
  Context &context = test.context;
  context.define_axis("x", AxisKind::periodic, 0, 1, 6, here);
  context.define_axis("y", AxisKind::range, 191, here);
  context.define_axis("z", AxisKind::range, 180, here);
  context.declare_layout("d", {0});
  Array &u =
      context.declare_array("u", Element::real, 0, {whole(1), whole(2), whole(0, 1)}, forever);
  context.allocate();
  for (const Point &point : points_of(3, u.owned))
    at<double>(u, point) = label(point);
  Halo &halo = context.declare_halo(u, {{}, {}, {1, 0, Rule::none, Rule::none, false}}, {}, here);
  const Index before = test.run.ranks().traffic().bytes;
  halo.fill(u, {});
  EXPECT_EQ(test.run.ranks().traffic().bytes - before,
            test.run.ranks().size() > 1 ? 191 * 180 * 8 : 0);
  EXPECT_FALSE(halo.remote(2, 1));
  for (const Point &point : points_of(3, with(u.owned, 2, {u.window[2].begin, u.owned[2].begin})))
    ASSERT_EQ(at<double>(u, point), label({point[0], point[1], (point[2] + 6) % 6}));
}

} // namespace
} // namespace fusion
