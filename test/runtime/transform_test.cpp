// Transforms and filters against a naive DFT, on any split, and what they send and keep.
#include "spectral/forecast.h"
#include "spectral/multiplier.h"
#include "spectral/taps.h"
#include "support.h"
#include "sweep/region.h"

#include <complex>
#include <cstring>
#include <numbers>
#include <random>

namespace fusion {
namespace {

using Value = std::complex<double>;
using Formula = std::function<Value(const Point &)>;
using Values = std::map<Point, Value>;

struct TestDim {
  Index size;
  std::optional<AxisKind> modes = {}; ///< None for a dimension of the batch.
  std::optional<Index> most = {};
  bool in_multiplier = true;
  AxisKind kind = AxisKind::periodic;
  Points points = Points::whole;
};

/// The parts along each dimension, and then the number of copies.
using Grid = std::vector<int>;

struct Case {
  TransformKind kind;
  std::vector<TestDim> dims;
  Element input = Element::real;
  Grid space_grid = {}, mode_grid = {}; ///< An empty one is `replicated`.
  Element multiplier = Element::real;
  ExchangeKind exchange = ExchangeKind::automatic;
};

/// Sets a variable of the environment while it lives.
class Setting {
public:
  Setting(const char *name, const std::string &value) : name(name) {
    if (const char *old = std::getenv(name))
      before = old;
    setenv(name, value.c_str(), 1);
  }
  Setting(const Setting &) = delete;
  Setting &operator=(const Setting &) = delete;
  ~Setting() { before ? setenv(name, before->c_str(), 1) : unsetenv(name); }

private:
  const char *name;
  std::optional<std::string> before;
};

Value noise(const Point &point) {
  double phase = 1;
  for (const Index index : point)
    phase = std::fmod(phase * 37.1 + 1.7 * static_cast<double>(index * (index + 3)), 101);
  return {std::sin(phase), std::cos(3 * phase)};
}

Value as(Element element, Value value) { return element == Element::real ? value.real() : value; }

/// Calls `visit(point, address)` at each point of a kernel's tile.
template <class Visit>
void for_each_element(const Tile &tile, const Visit &visit) {
  const Array &slab = *tile.slab;
  EXPECT_EQ(slab.strides[slab.rank - 1], 1);
  for (const Point &point : points_of(slab.rank, tile.box))
    visit(point,
          slab.element == Element::real ? &at<double>(slab, point) : &at<Complex>(slab, point).re);
}

auto writer(const Formula &formula) {
  return [formula](const Tile &tile) {
    for_each_element(tile, [&](const Point &point, double *parts) {
      const Value value = formula(point);
      parts[0] = value.real();
      if (tile.slab->element == Element::complex)
        parts[1] = value.imag();
    });
  };
}

/// One transform in a run of its own. Axis `2*d` is that of dimension `d`, and the next its modes.
class Trial {
public:
  explicit Trial(const Case &given) : own(given), test(options_for(given)) {
    std::vector<TransformDim> dims;
    bool half = false;
    for (int dim = 0; dim < rank; ++dim) {
      const TestDim &spec = own.dims[dim];
      const std::string name = fmt::format("x{}", dim), modes = fmt::format("k{}", dim);
      test.context.define_axis(name.c_str(), spec.kind, 0, 1, spec.size, here);
      test.run.domain.axes.emplace_back(modes.c_str(), spec.modes.value_or(AxisKind::modes),
                                        Axis(axis(2 * dim)), spec.most, here);
      dims.push_back({2 * dim, spec.points, spec.modes ? 2 * dim + 1 : -1, spec.in_multiplier});
      half |= spec.modes == AxisKind::half_modes;
    }
    test.context.define_axis("other", AxisKind::range, 64, here);
    space_layout = add_layout("space", own.space_grid, false);
    mode_layout =
        is(TransformKind::filter) ? space_layout : add_layout("modes", own.mode_grid, true);
    result = is(TransformKind::filter)            ? own.input
             : is(TransformKind::inverse) && half ? Element::real
                                                  : Element::complex;
    const auto declare = [&](Items<TransformDim> items) {
      transform = &declare_transform(test.context, "f",
                                     {own.kind, items, own.input, own.multiplier, result,
                                      layout_of(is(TransformKind::inverse)),
                                      layout_of(is(TransformKind::forward))},
                                     true, here);
    };
    rank == 1   ? declare({dims[0]})
    : rank == 2 ? declare({dims[0], dims[1]})
    : rank == 3 ? declare({dims[0], dims[1], dims[2]})
    : rank == 4 ? declare({dims[0], dims[1], dims[2], dims[3]})
                : declare({dims[0], dims[1], dims[2], dims[3], dims[4]});
    test.context.allocate();
  }

  /// The formula is given signed modes, and zeros for the dimensions that it lacks.
  void set_multiplier(const Formula &formula) {
    multiplier = formula;
    transform->set_multiplier({kernel, {}});
  }

  /// What this rank is given. It must be asked only for its own points, and given each once.
  Values run(const Formula &input, Items<Index> load_bounds = {}, Items<Index> store_bounds = {}) {
    Values values;
    const Box owned = box_of(is(TransformKind::inverse), true);
    const auto load = [&](const Tile &tile) {
      Box inside = tile.box;
      narrow(inside, owned, rank);
      EXPECT_EQ(volume(rank, inside), volume(rank, tile.box));
      writer(input)(tile);
    };
    const auto store = [&](const Tile &tile) {
#pragma omp critical
      for_each_element(tile, [&](const Point &point, const double *parts) {
        const Value value(parts[0], result == Element::complex ? parts[1] : 0);
        EXPECT_TRUE(values.emplace(point, value).second);
      });
    };
    const Traffic before = test.run.ranks().traffic();
    transform->run({load, load_bounds}, {store, store_bounds});
    const Traffic after = test.run.ranks().traffic();
    sent = {world()->combine(after.bytes - before.bytes, Combiner::sum),
            world()->combine(after.messages - before.messages, Combiner::sum)};
    return values;
  }

  /// The result on all ranks, from the definition.
  Values expected(const Formula &input) const {
    Values values;
    for (const Point &point : points_of(rank, box_of(is(TransformKind::inverse), false)))
      values[point] = as(own.input, input(point));
    for (int dim = 0; dim < rank && !is(TransformKind::inverse); ++dim)
      values = dft(values, dim, false);
    for (auto &[point, value] : values)
      value *= is(TransformKind::filter) ? multiplier_at(point) : 1;
    for (int dim = 0; dim < rank && !is(TransformKind::forward); ++dim)
      values = dft(values, dim, true);
    for (auto &[point, value] : values)
      value = as(result, value);
    return values;
  }

  void check(const Formula &input = noise) {
    const Values found = run(input), wanted = expected(input);
    const std::vector<Point> owned = points_of(rank, box_of(is(TransformKind::forward), true));
    EXPECT_EQ(found.size(), owned.size());
    double error = 0, scale = 1;
    for (const auto &[point, value] : wanted)
      scale = std::max(scale, std::abs(value));
    for (const Point &point : owned)
      error += found.contains(point) ? std::norm(found.at(point) - wanted.at(point)) : 1;
    EXPECT_LE(std::sqrt(error / std::max<double>(owned.size(), 1)), 1e-14 * scale);
  }

  spectral::Forecast forecast(const Grids &parts, int ranks) {
    const Launch launch{kernel, {}};
    const spectral::Problem &problem = test.run.transforms.declared[0]->problem;
    return spectral::forecast(problem, test.run.domain.layouts, parts,
                              *test.run.ranks().imagine(ranks), test.run.threads,
                              [&](const Box &box) {
                                return multiplier
                                           ? spectral::Survey(problem, launch, box, 1, 0).support()
                                           : problem.all_modes();
                              });
  }

  void check_forecast() {
    const Traffic traffic = forecast(grids, world()->size()).traffic;
    EXPECT_EQ(traffic.bytes, sent.bytes);
    EXPECT_EQ(traffic.messages, sent.messages);
  }

  Index reserved_bytes() const { return test.run.memory.reserved_bytes(); }

  Traffic sent; ///< By all ranks, in the last run.

private:
  /// Messages are not cut up, so that they can be counted.
  struct UncutRun {
    explicit UncutRun(Options options)
        : run(program, std::move(options), std::make_shared<Communicator>(MPI_COMM_WORLD)) {}

    Program program = {"test", "", "the spec", "1.2.3", {}, nullptr};
    Run run;
    Context context{run};
  };

  static Options options_for(const Case &own) {
    Options options;
    options.exchange = own.exchange;
    const auto wish = [&](const Grid &grid, bool modes) {
      std::string text = modes ? "modes=" : "space=";
      for (std::size_t dim = 0; dim + 1 < grid.size(); ++dim)
        text += fmt::format("{}{}:{},", modes && own.dims[dim].modes ? 'k' : 'x', dim, grid[dim]);
      if (!grid.empty())
        options.wishes.splits.push_back(fmt::format("{}other:{}", text, grid.back()));
    };
    wish(own.space_grid, false);
    wish(own.mode_grid, true);
    return options;
  }

  bool is(TransformKind kind) const { return own.kind == kind; }
  const Axis &axis(int number) const { return test.run.domain.axes[number]; }
  int axis_of(int dim, bool modes) const { return 2 * dim + (modes && own.dims[dim].modes); }
  int layout_of(bool modes) const { return modes ? mode_layout : space_layout; }

  int add_layout(Text name, const Grid &grid, bool modes) {
    if (grid.empty())
      return replicated;
    Layout &layout = test.run.domain.layouts.emplace_back(Layout{name, {}});
    for (int dim = 0; dim <= rank; ++dim)
      layout.axes.push_back(dim < rank ? axis_of(dim, modes) : 2 * rank);
    grids.push_back({grid});
    return static_cast<int>(grids.size()) - 1;
  }

  Box box_of(bool modes, bool owned) const {
    Box box{};
    for (int dim = 0; dim < rank; ++dim) {
      const int number = axis_of(dim, modes);
      box[dim] = intersect({0, axis(number).count(own.dims[dim].points)},
                           test.context.slots(owned ? layout_of(modes) : replicated, number));
    }
    return box;
  }

  Value multiplier_at(Point point) const {
    for (int dim = 0; dim < rank; ++dim)
      point[dim] = own.dims[dim].modes           ? axis(2 * dim + 1).mode(point[dim])
                   : own.dims[dim].in_multiplier ? point[dim]
                                                 : 0;
    return as(own.multiplier, multiplier(point));
  }

  std::function<void(const Tile &)> make_multiplier_kernel() const {
    return writer([this](const Point &indices) {
      Point point;
      auto next = indices.begin();
      for (const TestDim &dim : own.dims)
        point.push_back(dim.in_multiplier ? *next++ : 0);
      return multiplier_at(point);
    });
  }

  Values dft(const Values &values, int dim, bool inverse) const {
    if (!own.dims[dim].modes)
      return values;
    const Axis &modes = axis(2 * dim + 1);
    const Index n = own.dims[dim].size;
    Values sums;
    for (const auto &[point, value] : values)
      for (Index index = 0; index < (inverse ? n : modes.size()); ++index) {
        const Index j = inverse ? index : point[dim], m = modes.mode(inverse ? point[dim] : index);
        const double angle = 2 * std::numbers::pi * static_cast<double>(j * m % n) / n;
        const bool twice = modes.kind == AxisKind::half_modes && 2 * m % n != 0;
        Point target = point;
        target[dim] = index;
        sums[target] +=
            value * (inverse ? std::polar(twice ? 2. : 1., angle) : std::polar(1. / n, -angle));
      }
    return sums;
  }

  const Case own;
  const int rank = static_cast<int>(own.dims.size());
  UncutRun test;
  Grids grids;
  int space_layout, mode_layout;
  Element result;
  Transform *transform = nullptr;
  Formula multiplier;
  const std::function<void(const Tile &)> kernel = make_multiplier_kernel();
};

/// Draws the same cases on every rank.
class RandomCases {
public:
  explicit RandomCases(unsigned seed) : engine(seed) {}

  Case next(TransformKind kind) {
    constexpr Index sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 34};
    Case own{kind, std::vector<TestDim>(1 + below(5))};
    own.input = below(2) == 0 ? Element::real : Element::complex;
    own.multiplier = below(2) == 0 ? Element::real : Element::complex;
    const Index rank = std::ssize(own.dims), certain = below(rank);
    for (Index dim = 0, room = 300; dim < rank; ++dim) {
      TestDim &spec = own.dims[(certain + dim) % rank];
      do
        spec.size = sizes[below(std::ssize(sizes))];
      while (spec.size > std::max<Index>(room >> (rank - 1 - dim), 2));
      room /= spec.size;
      if (dim == 0 || below(2) == 0) {
        const bool half = dim == 0 && kind != TransformKind::filter && below(2) == 0;
        spec.modes = half ? AxisKind::half_modes : AxisKind::modes;
        if (half && kind == TransformKind::forward)
          own.input = Element::real;
        if (kind != TransformKind::filter && below(3) == 0)
          spec.most = below((spec.size + 1) / 2);
      } else {
        spec.in_multiplier = below(2) == 0;
        spec.kind = AxisKind::cells;
        spec.points = below(2) == 0 ? Points::whole : Points::half;
      }
    }
    own.space_grid = grid(rank);
    if (kind != TransformKind::filter)
      own.mode_grid = below(4) == 0 ? own.space_grid : grid(rank);
    return own;
  }

  /// Lopsided, and zero in one of several patterns.
  Formula multiplier() {
    const Index pattern = below(5), width = below(4);
    return [=](const Point &modes) {
      Index slant = 0, largest = 0;
      for (const Index mode : modes) {
        slant = mode - slant;
        largest = std::max(largest, std::abs(mode));
      }
      const bool kept[] = {true, std::abs(slant - 1) <= width, largest <= width,
                           std::abs(modes.back()) > width, modes[0] % 3 == -1};
      return kept[pattern] ? noise(modes) : 0;
    };
  }

private:
  Index below(Index count) { return static_cast<Index>(engine() % count); }

  Grid grid(Index rank) {
    if (below(10) == 0)
      return {};
    Grid parts(rank + 1, 1);
    for (int left = world()->size(), factor = 2; left > 1; ++factor)
      for (; left % factor == 0; left /= factor)
        parts[below(6) == 0 ? rank : below(rank)] *= factor;
    return parts;
  }

  std::mt19937 engine;
};

class RandomTransforms : public testing::TestWithParam<std::tuple<TransformKind, bool>> {};

TEST_P(RandomTransforms, MatchTheDefinitionAndTheForecast) {
  const auto [kind, tiny] = GetParam();
  const Setting tiles("FUSION_SWEEP_TILE", tiny ? "1" : "0");
  const char *wanted = std::getenv("FUSION_TRANSFORM_CASES");
  RandomCases cases(world()->size() * 2 + tiny);
  for (Index number = 0; number < (wanted ? std::strtol(wanted, nullptr, 10) : 20); ++number) {
    SCOPED_TRACE(number);
    Trial trial(cases.next(kind));
    if (kind == TransformKind::filter)
      trial.set_multiplier(cases.multiplier());
    trial.check();
    trial.check_forecast();
    if (kind == TransformKind::filter) {
      trial.set_multiplier(cases.multiplier());
      trial.check();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Transform, RandomTransforms,
                         testing::Combine(testing::Values(TransformKind::forward,
                                                          TransformKind::inverse,
                                                          TransformKind::filter),
                                          testing::Bool()));

constexpr AxisKind modes = AxisKind::modes;

/// All ranks along one dimension, or as copies if that is `rank`.
Grid along(int dim, int rank) {
  Grid grid(rank + 1, 1);
  grid[dim] = world()->size();
  return grid;
}

Formula wave(const std::vector<Index> &sizes, const Point &mode) {
  return [=](const Point &point) {
    double turns = 0;
    for (std::size_t dim = 0; dim < sizes.size(); ++dim)
      turns += static_cast<double>(mode[dim] * point[dim] % sizes[dim]) / sizes[dim];
    return std::polar(1., 2 * std::numbers::pi * turns);
  };
}

/// The band of a field-aligned filter, on [s, chi, phi].
Value aligned(const Point &at) {
  return std::abs(at[1]) <= 128 && std::abs(at[2]) <= 64 &&
         std::abs(static_cast<double>(at[1]) - 1.4 * static_cast<double>(at[2])) <= 5;
}

TEST(Transform, LongLinesGiveTheModeOfAWave) {
  for (const Index size : {130, 257, 600, 16411}) {
    Trial trial({TransformKind::forward, {{size, modes, 5}}, Element::real, along(0, 1)});
    for (const auto &[point, value] : trial.run(wave({size}, {3})))
      EXPECT_NEAR(std::abs(value - (std::abs(point[0] - 5) == 3 ? 0.5 : 0)), 0, 1e-14) << size;
  }
}

TEST(Transform, NarrowBandsOfLongLinesMatchTheDefinition) {
  for (const Element element : {Element::real, Element::complex})
    for (const int dim : {0, 1}) {
      Case own{TransformKind::filter, {{3}, {3}}, element, along(0, 2), {}, Element::complex};
      own.dims[dim] = {96, modes};
      Trial trial(own);
      trial.set_multiplier([=](const Point &at) {
        return std::abs(at[dim] + 45 - at[1 - dim]) <= 3 ? noise(at) : 0;
      });
      trial.check();
    }
}

/// The taps of any strands, with any vectors, give the same modes of a group of lines, and return.
void check_taps(const spectral::LineShape &shape, int vector_bits) {
  using spectral::LinePlans, spectral::Lookahead, spectral::Modes, spectral::Taps, spectral::Way;
  const Modes kept = {-shape.points / 2, -3, 0, 1, 2};
  const bool real = shape.element == Element::real;
  std::vector<Value> lines(shape.lanes * shape.pitch / sizeof(Value)),
      spectrum(shape.spectrum_bytes() / sizeof(Value)), found(kept.size() * shape.lanes);
  const auto bytes = [](auto &values) { return reinterpret_cast<std::byte *>(values.data()); };
  const auto parts = [&](int lane, Index point) {
    return reinterpret_cast<double *>(bytes(lines) + lane * shape.pitch) + (real ? 1 : 2) * point;
  };
  spectral::Lanes lanes{{}, shape.lanes * Index{sizeof(Value)}};
  for (int lane = 0; lane < shape.lanes; ++lane) {
    lanes.starts[lane] = bytes(found) + lane * sizeof(Value);
    for (Index point = 0; point < shape.points; ++point) {
      const Value value = noise({lane, point});
      std::memcpy(parts(lane, point), &value, bytes_of(shape.element));
    }
  }
  const LinePlans plans(shape);
  Taps there(shape, kept, Way::forward, false), back(shape, kept, Way::inverse, false);
  there.vector_bits = back.vector_bits = vector_bits;
  Lookahead ahead;
  plans.forward(bytes(lines), bytes(spectrum));
  there.take(bytes(spectrum), lanes, {0, std::ssize(kept)}, ahead);
  back.put(bytes(spectrum), lanes, {0, std::ssize(kept)}, ahead);
  plans.inverse(bytes(spectrum), bytes(lines));

  const auto turn = [&](Index mode, Index point) { return wave({shape.points}, {mode})({point}); };
  for (int lane = 0; lane < shape.lanes; ++lane) {
    constexpr Index probe = 7;
    Value probed = 0;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      Value sum = 0;
      for (Index point = 0; point < shape.points; ++point)
        sum += as(shape.element, noise({lane, point})) * turn(-kept[i], point);
      sum /= static_cast<double>(shape.points);
      EXPECT_NEAR(std::abs(found[i * shape.lanes + lane] - sum), 0, 1e-14);
      probed += sum * turn(kept[i], probe);
    }
    EXPECT_NEAR(*parts(lane, probe), probed.real(), 1e-14);
  }
}

TEST(Transform, TapsWorkWithAnyStrandsAndVectors) {
  for (int bits = 128; bits <= widest_vector_bits(); bits *= 2)
    for (const Element element : {Element::real, Element::complex}) {
      for (const Index strands : {1, 2, 5, 16})
        check_taps({320, element, strands}, bits);
      check_taps({32, element}, bits);
      check_taps({15, element}, bits);
    }
}

TEST(Transform, LooksAheadWithinAnArray) {
  std::vector<double> memory(1 << 16);
  Array array{};
  array.element = Element::real;
  array.rank = 2;
  array.window = {{{0, 256}, {0, 256}}};
  array.strides[0] = 256;
  array.strides[1] = 1;
  array.origin = memory.data();
  spectral::Lookahead ahead;
  ahead.add(array, {{{4, 8}, {0, 256}}});
  ahead.add(array, {{{0, 256}, {0, 8}}}); // Too scattered.
  ahead.pace(50);
  ahead.cursor.step();
  const auto *begin = reinterpret_cast<const std::byte *>(&memory[4 * 256]);
  EXPECT_EQ(ahead.cursor.now.next - begin, 3 * 64);
  for (int step = 1; step < 500; ++step)
    ahead.cursor.step();
  EXPECT_EQ(ahead.cursor.now.next - begin, 43 * 3 * 64);
}

TEST(Transform, KeepsToBoundsAndHoles) {
  Trial trial({TransformKind::filter, {{6}, {9, modes}}, Element::real, along(1, 2)});
  trial.set_multiplier(noise);
  const Values found = trial.run(noise, {0, 6, 1, 9, 2, 3, 0, 4}, {1, 6, 0, 9, 3, 5, 2, 7});
  const Values wanted = trial.expected(
      [](const Point &at) { return at[1] < 1 || (at[0] == 2 && at[1] < 4) ? 0 : noise(at); });
  EXPECT_EQ(world()->combine(std::ssize(found), Combiner::sum), 5 * 9 - 2 * 5);
  for (const auto &[at, value] : found) {
    EXPECT_TRUE(at[0] >= 1 && !(at[0] >= 3 && at[0] < 5 && at[1] >= 2 && at[1] < 7));
    EXPECT_NEAR(std::abs(value - wanted.at(at)), 0, 1e-14);
  }
}

TEST(Transform, SendsNothingIfOnlyTheBatchIsSplit) {
  Trial trial({TransformKind::forward,
               {{4, modes}, {7}, {6, AxisKind::half_modes}},
               Element::real,
               along(1, 3),
               along(1, 3)});
  trial.check();
  EXPECT_EQ(trial.sent.messages, 0);
}

TEST(Transform, ExchangesGiveTheSameBits) {
  const Setting tiles("FUSION_SWEEP_TILE", "1");
  std::optional<Values> first;
  for (std::size_t kind = 0; kind < exchange_names.size(); ++kind) {
    Trial trial({TransformKind::filter,
                 {{4}, {10, modes}, {7, modes}},
                 Element::real,
                 along(2, 3),
                 {},
                 Element::complex,
                 static_cast<ExchangeKind>(kind)});
    trial.set_multiplier(noise);
    const Values found = trial.run(noise);
    EXPECT_EQ(found, first.value_or(found));
    first = found;
  }
}

TEST(Transform, AChangingMultiplierStopsTakingMemory) {
  Trial trial({TransformKind::filter, {{12, modes}, {10, modes}}, Element::real, along(0, 2)});
  Index bytes = 0;
  for (Index width = 0; width < 5; ++width) {
    trial.set_multiplier(
        [=](const Point &at) { return Value(std::abs(at[0] - at[1] / 4) <= width); });
    trial.check();
    EXPECT_TRUE(width < 2 || trial.reserved_bytes() == bytes);
    bytes = trial.reserved_bytes();
  }
}

TEST(Transform, SendsOnlyTheModesThatSurvive) {
  Trial trial(
      {TransformKind::filter, {{1}, {512, modes}, {256, modes}}, Element::real, along(2, 3)});
  trial.set_multiplier(aligned);
  const Index two_transposes = 2 * 512 * 256 * 8 * 3 / 4;
  EXPECT_LT(trial.forecast({fusion::Grid{{1, 1, 4, 1}}}, 4).traffic.bytes,
            two_transposes * 45 / 100);
}

TEST(Transform, ForecastsForManyRanks) {
  Trial trial(
      {TransformKind::filter, {{512}, {2048, modes}, {1024, modes}}, Element::real, along(0, 3)});
  const spectral::Forecast forecast = trial.forecast({fusion::Grid{{512, 1, 128, 1}}}, 65536);
  EXPECT_EQ(forecast.traffic.messages, 2 * 65536 * 127);
  EXPECT_EQ(forecast.traffic.bytes, Index{2} * 512 * 1025 * 1024 * 16 / 128 * 127);
}

TEST(Transform, BuffersStayBoundedAsTheBatchGrows) {
  const auto bytes_for = [](Index planes) {
    Trial trial(
        {TransformKind::filter, {{planes}, {64, modes}, {64, modes}}, Element::real, along(0, 3)});
    return trial.forecast({fusion::Grid{{1, 1, 4, 1}}}, 4).work_bytes;
  };
  EXPECT_LT(bytes_for(100000), bytes_for(1000) * 5 / 4);
}

using Wisdom = InFolder;

TEST_F(Wisdom, IsKeptAndSurvivesABadCache) {
  const std::string file = "fusionc/wisdom/real-48";
  const auto run_with = [](const std::string &cache) {
    const Setting setting("XDG_CACHE_HOME", cache);
    Trial trial({TransformKind::forward,
                 {{1400}, {48, modes, 0}},
                 Element::real,
                 along(0, 2),
                 along(0, 2)});
    const Values found =
        trial.run([](const Point &at) { return Value(static_cast<double>(at[1])); });
    for (const auto &[point, value] : found)
      EXPECT_NEAR(std::abs(value - 23.5), 0, 1e-14);
  };
  run_with(folder);
  const std::string first = contents(path(file));
  EXPECT_HAS(first, "fftw_wisdom");
  const auto written = std::filesystem::last_write_time(path(file));
  run_with(folder);
  EXPECT_TRUE(std::filesystem::last_write_time(path(file)) == written);

  write(file, first.substr(0, first.size() / 2));
  run_with(folder);
  EXPECT_HAS(contents(path(file)), "\n)");
  run_with(write("not-a-folder", ""));
}

} // namespace
} // namespace fusion
