// Reading the outputs of earlier runs, at sizes that take many pieces.
#include "io/attributes.h"
#include "support.h"

#include <cmath>
#include <hdf5_hl.h>

namespace fusion {
namespace {

using hdf5::Handle;

constexpr Index file_x = 600, file_y = 301;

/// Linear in `y`, and jagged in `x`, so that any wrong neighbour shows.
double stored(Index record, Index i, double y) {
  return static_cast<double>(1000 * record + i * i % 17) + 3 * y;
}

/// An output of two records of `u[x, y]`, with `x` periodic and `y` at nodes, both from 0 to 1.
struct EarlierRun : InFolder {
  void SetUp() override {
    InFolder::SetUp();
    file = path("fields.h5");
    world()->on_root([&] { create(); });
  }

  void create() const {
    const Handle id(H5Fcreate(file.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, hdf5::file_access()));
    const hsize_t shape[] = {2, file_x, file_y};
    std::vector<double> points[3], u;
    for (int dim = 0; dim < 3; ++dim)
      for (hsize_t i = 0; i < shape[dim]; ++i)
        points[dim].push_back(static_cast<double>(i) /
                              static_cast<double>(shape[dim] - (dim == 2)));
    for (Index line = 0; line < 2 * file_x; ++line)
      for (const double y : points[2])
        u.push_back(stored(line / file_x, line % file_x, y));
    H5LTmake_dataset_double(id, "u", 3, shape, u.data());
    for (int dim = 0; const Text name : {"time", "x", "y"}) {
      H5LTmake_dataset_double(id, name, 1, shape + dim, points[dim].data());
      const Handle scale(H5Dopen2(id, name, H5P_DEFAULT));
      H5DSset_scale(scale, name);
      H5DSattach_scale(Handle(H5Dopen2(id, "u", H5P_DEFAULT)), scale, dim++);
    }
    const Handle x(H5Dopen2(id, "x", H5P_DEFAULT)), y(H5Dopen2(id, "y", H5P_DEFAULT));
    hdf5::Attributes(id).set("fusion.format_version", Index{1});
    hdf5::Attributes(x).set("fusion.period", 1.0);
    hdf5::Attributes(x).set("fusion.kind", "periodic");
    hdf5::Attributes(y).set("fusion.kind", "nodes");
  }

  /// Reads record 0 onto half points of `x`, with the axes the other way round.
  void expect_regridded(const Options &options, Index nx, Index ny) const {
    TestRun test(options);
    Context &context = test.context;
    context.define_axis("x", AxisKind::periodic, -0.25, 0.75, nx, here);
    context.define_axis("y", AxisKind::cells, 0, 1, ny, here);
    context.declare_layout("d", {0, 1});
    Array &u = context.declare_array("u", Element::complex, 0,
                                     {whole(1), {0, Points::half, 1, 1, false}}, forever);
    context.allocate();
    const Index before = test.run.memory.resident_bytes();
    context.read(u, file.c_str(), "u", -2, here);
    Index wrong = 0;
    for (Index j = u.owned[0].begin; j < u.owned[0].end; ++j)
      for (Index i = u.owned[1].begin; i < u.owned[1].end; ++i) {
        const double place = (context.coordinate(0, Points::half, i) + 1) * file_x;
        const double y = context.coordinate(1, Points::whole, j), share = place - std::floor(place);
        const auto low = static_cast<Index>(place);
        const Complex found = u.data<Complex>()[j * u.strides[0] + i];
        const double expected =
            std::lerp(stored(0, low % file_x, y), stored(0, (low + 1) % file_x, y), share);
        wrong += std::abs(found.re - expected) < 1e-9 && found.im == 0 ? 0 : 1;
      }
    EXPECT_EQ(wrong, 0) << nx << " by " << ny;
    EXPECT_LE(test.run.memory.resident_bytes() - before,
              test.run.memory.reserved_bytes() + 2 * hdf5::piece_bytes);
  }

  const Table *open(Index record, int holder) {
    return test.context.open_table(file.c_str(), "u", Element::real, {"x", "y", "record"}, record,
                                   holder, here);
  }

  std::string file;
  TestRun test;
};

TEST_F(EarlierRun, IsRegriddedInPiecesOnAnySplit) {
  for (const Options &options : all_splits()) {
    expect_regridded(options, 701, 211);
    expect_regridded(options, 3, 2);
  }
}

TEST_F(EarlierRun, TablesWrap) {
  const Table *table = open(1, 0);
  EXPECT_NEAR(interpolate(table, {-0.5 / file_x, 2, 0}),
              (stored(1, file_x - 1, 1) + stored(1, 0, 1)) / 2, 1e-9);
  EXPECT_NEAR(interpolate(table, {7.5, 0.25, 0}), stored(1, file_x / 2, 0.25), 1e-9);
  EXPECT_TRUE(std::isnan(interpolate(table, {std::nan(""), 0, 0})));
}

TEST_F(EarlierRun, ARecordIsKeptOnlyWhileAReadHoldsIt) {
  constexpr Index record_bytes = file_x * file_y * 8;
  const Table *first = open(0, 0);
  EXPECT_EQ(open(0, 1), first);
  open(1, 1);
  EXPECT_EQ(test.run.table_bytes(), 2 * record_bytes);
  EXPECT_EQ(interpolate(first, {0, 0, 0}), stored(0, 0, 0));
  open(1, 0);
  EXPECT_EQ(test.run.table_bytes(), record_bytes);
}

TEST_F(EarlierRun, LaterRecordsOfARunningJobAreNotSeen) {
  const auto set_records = [&](hsize_t count) {
    world()->on_root([&] {
      const Handle id(H5Fopen(file.c_str(), H5F_ACC_RDWR, hdf5::file_access()));
      H5Ldelete(id, "time", H5P_DEFAULT);
      const double times[] = {4, 5};
      H5LTmake_dataset_double(id, "time", 1, &count, times);
    });
  };
  Array &time = test.context.declare_array("t", Element::real, replicated, {}, forever);
  test.context.allocate();
  for (const hsize_t count : {1, 2}) {
    set_records(count);
    test.context.read(time, file.c_str(), "time", here);
    EXPECT_EQ(*time.data<double>(), 4);
  }
}

} // namespace
} // namespace fusion
