#include "support.h"

#include <set>

namespace fusion {
namespace {

struct Placed : testing::Test, TestRun {
  Placed() {
    context.define_axis("x", AxisKind::range, 40, here);
    context.define_axis("y", AxisKind::range, 508, here);
    context.define_axis("s", AxisKind::range, 3, here);
  }

  Array &plane(Lifetime lifetime, Element element = Element::real) {
    return context.declare_array("u", element, replicated, {whole(0, 1), whole(1, 2)}, lifetime);
  }

  static std::uintptr_t address(const Array &array, const Point &point) {
    return reinterpret_cast<std::uintptr_t>(
        View(array).shifted(0, point[0]).shifted(1, point[1]).origin);
  }
};

TEST_F(Placed, RowsAreAlignedAndNotAPowerOfTwoApart) {
  for (const Element element : {Element::boolean, Element::real, Element::complex}) {
    const Array &array = plane(forever, element);
    context.allocate();
    for (const Index row : {-1, 0, 7})
      EXPECT_EQ(address(array, {row, 16}) % (8 * bytes_of(element)), 0U);
    EXPECT_NE(array.strides[0] * bytes_of(element) % 2048, 0);
  }
}

TEST_F(Placed, ShortRowsAreNotPadded) {
  const Array &array =
      context.declare_array("u", Element::real, replicated, {whole(0), whole(2)}, forever);
  context.allocate();
  EXPECT_EQ(array.strides[0], 3);
}

TEST_F(Placed, ArraysStartAsZerosInDifferentCacheSets) {
  std::vector<Array *> arrays(12);
  std::ranges::generate(arrays, [&] { return &plane(forever); });
  context.allocate();
  std::set<std::uintptr_t> offsets;
  for (const Array *array : arrays) {
    offsets.insert(address(*array, {0, 0}) % 4096);
    for (const Point &corner : {Point{-1, -2}, Point{40, 509}})
      EXPECT_EQ(std::exchange(at<double>(*array, corner), 1), 0);
  }
  EXPECT_EQ(offsets.size(), arrays.size());
}

TEST_F(Placed, OnlyArraysThatDoNotMeetShareMemory) {
  Array &first = plane({0, 2}), &second = plane({2, 4}), &third = plane({3, 5});
  context.allocate();
  EXPECT_LT(run.memory.reserved_bytes(), 21 * span_of(first) * 8 / 10);
  context.clear(second, Combiner::max);
  context.clear(first, Combiner::sum);
  context.clear(third, Combiner::sum);
  for (const Point &point : points_of(2, second.window))
    ASSERT_LT(at<double>(second, point), 0);
  EXPECT_GE(run.memory.resident_bytes(), 2 * span_of(first) * 8);
}

TEST_F(Placed, PoisonSparesTheOwnedPoints) {
  Array &array = plane(forever);
  context.allocate();
  context.poison(array);
  Index zeros = 0;
  for (const Point &point : points_of(2, array.window))
    zeros += at<double>(array, point) == 0;
  EXPECT_EQ(zeros, 40 * 508);
  EXPECT_NE(at<double>(array, {0, -1}), at<double>(array, {0, -1}));
}

TEST_F(Placed, AnImpossibleSizeIsAnError) {
  context.define_axis("big", AxisKind::range, Index{1} << 40, here);
  context.define_axis("huge", AxisKind::range, Index{1} << 40, here);
  context.declare_array("f", Element::real, replicated, {whole(3), whole(4)}, forever);
  EXPECT_HAS(error_of([&] { context.allocate(); }), "'f' would take");
}

} // namespace
} // namespace fusion
