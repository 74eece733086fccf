#include "support.h"

#include <atomic>
#include <cmath>

namespace {

std::atomic<int> allocations;

} // namespace

// NOLINTBEGIN(misc-new-delete-overloads): these count, and the other forms call them.
void *operator new(std::size_t bytes) {
  ++allocations;
  if (void *block = std::malloc(std::max<std::size_t>(bytes, 1)))
    return block;
  throw std::bad_alloc();
}
void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, std::size_t) noexcept { std::free(block); }
// NOLINTEND(misc-new-delete-overloads)

namespace fusion {
namespace {

/// A layout over x and y. Axes 2 and 3 are a short one and a long one that it does not split.
struct Plane : TestRun {
  Plane(const Options &options, std::shared_ptr<Communicator> ranks)
      : TestRun(options, std::move(ranks)) {
    context.define_axis("x", AxisKind::range, 12, here);
    context.define_axis("y", AxisKind::range, 12, here);
    context.define_axis("s", AxisKind::range, 3, here);
    context.define_axis("v", AxisKind::range, 700, here);
    context.declare_layout("d", {0, 1});
    context.allocate();
  }

  Array &make(Element element, Items<Dim> dims) {
    Array &array = context.declare_array("a", element, 0, dims, forever);
    context.allocate();
    return array;
  }

  Cut along(int axis) { return run.domain.grid(0).along(axis); }
};

TEST(Reduction, MixedItemsGoInOneMessageOverTheNamedAxes) {
  for (const auto &ranks : all_networks())
    for (const Options &options : all_splits()) {
      Plane test(options, ranks);
      Array &any = test.make(Element::boolean, {whole(2)});
      Array &sums = test.make(Element::complex, {whole(1, 1), whole(2)});
      Array &lows = test.make(Element::integer, {whole(3)});
      Array &highs = test.make(Element::real, {whole(2)});
      Reduction &mixed = declare_reduction(
          test.context, {{&any, Combiner::max}, {&sums, Combiner::sum}, {&lows, Combiner::min}}, 0,
          {0, 2}, here);
      Reduction &plain = declare_reduction(test.context, {{&highs, Combiner::max}}, 0, {1}, here);
      const auto [parts, part, stride, tile] = test.along(0);
      for (const int pass : {0, 1}) {
        for (const Index s : {0, 1, 2}) {
          at<bool>(any, {s}) = part == s + pass;
          at<double>(highs, {s}) = static_cast<double>(s * test.along(1).part + part);
        }
        for (const Point &point : points_of(2, sums.window))
          at<Complex>(sums, point) = {label(point), 2.0 * part + pass};
        for (Index v = 0; v < 700; ++v)
          at<Index>(lows, {v}) = v + (v + part) % parts - pass;

        const Traffic before = ranks->traffic();
        mixed.start();
        const Traffic after = ranks->traffic();
        plain.run();
        mixed.finish();

        const Index bytes = parts == 1 ? 0 : 3 + 16 * volume(2, sums.window) + 8 * 700;
        EXPECT_EQ(after.bytes - before.bytes, bytes);
        EXPECT_EQ(after.messages - before.messages, ranks->message_of(bytes).messages);
        for (const Index s : {0, 1, 2}) {
          EXPECT_EQ(at<bool>(any, {s}), s + pass < parts);
          EXPECT_EQ(at<double>(highs, {s}), s * (test.along(1).parts - 1) + part);
        }
        for (const Point &point : points_of(2, sums.window)) {
          EXPECT_EQ(at<Complex>(sums, point).re, parts * label(point));
          EXPECT_EQ(at<Complex>(sums, point).im, parts * (parts - 1 + pass));
        }
        for (Index v = 0; v < 700; ++v)
          EXPECT_EQ(at<Index>(lows, {v}), v - pass);
      }
    }
}

TEST(Reduction, ScalarsJoinThreadsAndCountCopiesOnce) {
  for (const auto &ranks : all_networks())
    for (const Options &options : all_splits()) {
      Plane test(options, ranks);
      Array &count = test.make(Element::integer, {}), &high = test.make(Element::real, {});
      Array &counts = test.make(Element::integer, {whole(2)});
      Reduction &reduction = declare_reduction(
          test.context, {{&count, Combiner::sum}, {&counts, Combiner::sum}, {&high, Combiner::max}},
          0, {1}, here);
      test.context.clear(high, Combiner::max);
      const Interval own = test.context.slots(0, 1);
      at<Index>(counts, {1}) = own.size();
      for (int thread = 0; thread < test.run.threads; ++thread) {
        count.data<Index>()[thread * partial_stride] = own.size();
        high.data<double>()[thread * partial_stride] = static_cast<double>(own.end + thread);
      }
      reduction.run();
      EXPECT_EQ(at<Index>(count, {}), 12 * test.run.threads);
      EXPECT_EQ(at<Index>(counts, {1}), 12);
      EXPECT_EQ(at<double>(high, {}), 11 + test.run.threads);
    }
}

TEST(Reduction, AllRanksGetTheSameBits) {
  for (const auto &ranks : all_networks())
    for (const Options &options : all_splits())
      for (const int axis : {0, 1}) {
        Plane test(options, ranks);
        Array &sums = test.make(Element::real, {whole(3)});
        Array &zeros = test.make(Element::real, {whole(3)});
        const int part = test.along(axis).part;
        for (Index v = 0; v < 700; ++v) {
          at<double>(sums, {v}) = std::sin(static_cast<double>(v) + 0.3 * part);
          at<double>(zeros, {v}) = (v >> part & 1) == 1 ? 0.0 : -0.0;
        }
        declare_reduction(test.context, {{&sums, Combiner::sum}}, 0, {axis}, here).run();
        declare_reduction(test.context, {{&zeros, Combiner::max}}, 0, {axis}, here).run();
        for (const Array *array : {&sums, &zeros}) {
          const auto own = std::as_bytes(std::span(array->data<double>(), 700));
          std::vector<std::byte> first(own.begin(), own.end());
          ranks->broadcast(first.data(), std::ssize(first), 0);
          EXPECT_TRUE(std::ranges::equal(own, first));
        }
      }
}

TEST(Reduction, ExtremesKeepANaN) {
  for (const auto &ranks : all_networks())
    for (const Combiner combiner : {Combiner::max, Combiner::min}) {
      Plane test({}, ranks);
      Array &scalar = test.make(Element::real, {});
      Reduction &reduction =
          declare_reduction(test.context, {{&scalar, combiner}}, 0, {0, 1}, here);
      const auto extreme = [&](double own) {
        test.context.clear(scalar, combiner);
        at<double>(scalar, {}) = own;
        reduction.run();
        return at<double>(scalar, {});
      };
      EXPECT_EQ(extreme(ranks->rank() - 10), combiner == Combiner::max ? ranks->size() - 11 : -10);
      for (int bad = 0; bad < ranks->size(); ++bad)
        EXPECT_TRUE(std::isnan(extreme(ranks->rank() == bad ? std::nan("") : ranks->rank())));
    }
}

TEST(Communication, OnlyAFirstStepAllocates) {
  for (std::size_t kind = 1; kind < exchange_names.size(); ++kind) {
    Options options;
    options.exchange = static_cast<ExchangeKind>(kind);
    Plane test(options, world(512, 2));
    Array &u = test.make(Element::real, {whole(0), whole(1)}), &sum = test.make(Element::real, {});
    Array &copy =
        test.context.declare_array("c", Element::real, replicated, {whole(0), whole(1)}, forever);
    Redistribution &move = declare_redistribution(test.context, copy, u, Reach::owned, true, here);
    Array &point = test.make(Element::real, {});
    Reduction &reduction =
        declare_reduction(test.context, {{&sum, Combiner::sum}}, 0, {0, 1}, here);
    int before = 0;
    for (int step = 0; step < 2; ++step) {
      before = allocations;
      reduction.start();
      move.run();
      test.context.gather(copy, u, here);
      test.context.slice(point, u, {0, 1}, {7, 7}, here);
      reduction.finish();
    }
    EXPECT_EQ(allocations - before, 0) << exchange_names[kind];
  }
}

} // namespace
} // namespace fusion
