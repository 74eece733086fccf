#include "support.h"

#include <hdf5_hl.h>

namespace fusion {
namespace {

using hdf5::Handle;
using Shape = std::vector<hsize_t>;

struct Outputs : InFolder {
  /// Records `u[x+1/2, y]`, a complex `z[y]` and a bool, which tell their record and point.
  void simulate(Options options, Index nx, Index ny, Index records) const {
    options.out = path("a/b");
    options.overwrite = true;
    TestRun test(options);
    Context &context = test.context;
    context.define_axis("x", AxisKind::nodes, 0, static_cast<double>(nx), nx + 1, here);
    context.define_axis("y", AxisKind::range, ny, here);
    context.declare_layout("d", {0, 1});
    Array &u = context.declare_array("u", Element::real, 0,
                                     {{0, Points::half, 1, 1, false}, whole(1, 2)}, forever);
    Array &z = context.declare_array("z", Element::complex, 0, {whole(1)}, forever);
    Array &odd = context.declare_array("odd", Element::boolean, replicated, {}, forever);
    context.declare_output("fields", {{"u", &u}, {"z", &z}, {"odd", &odd}}, here);
    context.declare_output("history", {{"odd", &odd}}, here);
    context.allocate();
    context.open_outputs();
    for (Index record = 0; record < records; ++record) {
      for (Index x = u.owned[0].begin; x < u.owned[0].end; ++x)
        for (Index y = u.owned[1].begin; y < u.owned[1].end; ++y)
          u.data<double>()[x * u.strides[0] + y] = static_cast<double>((record * nx + x) * ny + y);
      for (const Point &point : points_of(1, z.owned))
        at<Complex>(z, point) = {0, static_cast<double>(record * ny + point[0])};
      at<bool>(odd, {}) = record % 2;
      context.record(0, 10 * record, 0.5 * static_cast<double>(record), {&u, &z, &odd});
      context.record(1, record, 0, {&odd});
    }
    test.run.results.close();
    test.run.ranks().barrier();
  }

  Handle open(Text name) const {
    return Handle(H5Fopen(path("a/b/").append(name).c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
  }

  /// Expects a dataset's shape, and that `holds` is true of each element and its number.
  template <class T, class Holds>
  static void expect(hid_t file, Text name, Element element, const Shape &shape, Holds holds) {
    const Handle dataset(H5Dopen2(file, name, H5P_DEFAULT)), type = hdf5::type_of(element);
    ASSERT_EQ(hdf5::shape_of(dataset), shape) << name;
    EXPECT_GT(H5Tequal(Handle(H5Dget_type(dataset)), type), 0) << name;
    std::vector<T> values(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))));
    hdf5::check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    for (std::size_t i = 0; i < values.size(); ++i)
      if (!holds(values[i], static_cast<double>(i)))
        FAIL() << name << " is wrong at element " << i;
  }

  void expect_records(hsize_t nx, hsize_t ny, hsize_t records) const {
    const Handle file = open("fields.h5");
    const auto odd = [](char value, double i) { return value == static_cast<Index>(i) % 2; };
    expect<double>(file, "u", Element::real, {records, nx, ny}, std::equal_to());
    expect<Complex>(file, "z", Element::complex, {records, ny},
                    [](Complex z, double i) { return z.re == 0 && z.im == i; });
    expect<char>(file, "odd", Element::boolean, {records}, odd);
    expect<char>(open("history.h5"), "odd", Element::boolean, {records}, odd);
    expect<double>(file, "time", Element::real, {records},
                   [](double time, double i) { return time == i / 2; });
    expect<Index>(file, "step", Element::integer, {records},
                  [](Index step, double i) { return step == 10 * static_cast<Index>(i); });
  }

  void round_trip(Index nx, Index ny, Index records) const {
    for (const Options &options : all_splits()) {
      simulate(options, nx, ny, records);
      expect_records(nx, ny, records);
    }
  }
};

TEST_F(Outputs, ManySmallRecordsWithEmptyBoxes) { round_trip(2, 5, 300); }

TEST_F(Outputs, LargeRecordsGoInBlocks) { round_trip(5, 110001, 2); }

TEST_F(Outputs, NoRecords) { round_trip(2, 2, 0); }

TEST_F(Outputs, HaveScalesAndProvenance) {
  simulate({}, 4, 3, 1);
  const Handle file = open("fields.h5"), u(H5Dopen2(file, "u", H5P_DEFAULT));
  unsigned dim = 0;
  for (const Text scale : {"time", "x_half", "y"})
    EXPECT_GT(H5DSis_attached(u, Handle(H5Dopen2(file, scale, H5P_DEFAULT)), dim++), 0) << scale;
  expect<double>(file, "x_half", Element::real, {4},
                 [](double x, double i) { return x == i + 0.5; });
  expect<Index>(file, "y", Element::integer, {3}, std::equal_to());
  int version = 0;
  H5LTget_attribute_int(file, "/", "fusion.format_version", &version);
  EXPECT_EQ(version, 1);
  const Handle spec(H5Aopen(file, "fusion.spec", H5P_DEFAULT));
  char *text = nullptr;
  H5Aread(spec, Handle(H5Aget_type(spec)), static_cast<void *>(&text));
  EXPECT_STREQ(text, "the spec");
  H5free_memory(text);
}

} // namespace
} // namespace fusion
