#include "support.h"

#include <cmath>
#include <hdf5_hl.h>

namespace fusion {
namespace {

using hdf5::Handle;

/// A file whose `psi[R, Z]`, in single precision, is `R * Z + R` on a falling scale of R.
struct Input : InFolder {
  void SetUp() override {
    InFolder::SetUp();
    file = path("input.h5");
    world()->on_root([&] { create(); });
  }

  void create() const {
    const Handle id(H5Fcreate(file.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, hdf5::file_access()));
    const hsize_t shape[] = {3, 2};
    const int r[] = {4, 2, 1}, z[] = {0, 10}, twice[] = {1, 1, 2};
    const float psi[] = {4, 44, 2, 22, 1, 11};
    H5LTmake_dataset_int(id, "radius", 1, shape, r);
    H5LTmake_dataset_int(id, "Z", 1, shape + 1, z);
    H5LTmake_dataset_int(id, "twice", 1, shape, twice);
    H5LTmake_dataset_float(id, "psi", 2, shape, psi);
    H5LTmake_dataset_int(id, "profile", 1, shape, r);
    H5LTmake_dataset_string(id, "note", "text");
    H5LTmake_dataset_int(id, "packed", 1, shape, r);
    H5LTset_attribute_float(id, "packed", "scale_factor", psi, 1);
    const auto attach = [&](Text dataset, unsigned dim, Text scale, Text name) {
      const Handle points(H5Dopen2(id, scale, H5P_DEFAULT));
      H5DSset_scale(points, name);
      H5DSattach_scale(Handle(H5Dopen2(id, dataset, H5P_DEFAULT)), points, dim);
    };
    attach("psi", 0, "radius", "R");
    attach("psi", 1, "Z", nullptr);
    attach("profile", 0, "twice", "s");
  }

  std::string table_error(const std::string &path, Text dataset, Items<Text> scales) {
    return error_of(
        [&] { test.context.open_table(path.c_str(), dataset, Element::real, scales, here); });
  }

  std::string file;
  TestRun test;
};

TEST_F(Input, EachRankReadsItsShare) {
  for (const Options &options : all_splits()) {
    TestRun split(options);
    Context &context = split.context;
    context.define_axis("x", AxisKind::range, 3, here);
    context.define_axis("y", AxisKind::cells, 0, 1, 2, here);
    context.declare_layout("d", {0, 1});
    Array &u = context.declare_array("u", Element::real, 0, {whole(0, 1), whole(1, 1)}, forever);
    Array &v = context.declare_array("v", Element::real, 0, {whole(1), whole(0)}, forever);
    context.allocate();
    context.read(u, file.c_str(), "psi", here);
    for (const Point &point : points_of(2, u.owned))
      EXPECT_EQ(at<double>(u, point), (4 >> point[0]) * (10 * point[1] + 1));
    EXPECT_HAS(error_of([&] { context.read(v, file.c_str(), "psi", here); }),
               "it has shape (3, 2), but [y, x] has shape (2, 3)");
  }
}

TEST_F(Input, TablesInterpolateAndClamp) {
  const Table *table =
      test.context.open_table(file.c_str(), "psi", Element::real, {"Z", "R"}, here);
  EXPECT_EQ(interpolate(table, {5, 3}), 18);
  EXPECT_EQ(interpolate(table, {2.5, 1.5}), 5.25);
  EXPECT_EQ(interpolate(table, {99, -1}), 11);
  EXPECT_EQ(interpolate(table, {-1, 99}), 4);
  EXPECT_TRUE(std::isnan(interpolate(table, {1, std::nan("")})));
  EXPECT_EQ(test.context.open_table(file.c_str(), "psi", Element::real, {"Z", "R"}, here), table);
}

TEST_F(Input, ErrorsNameTheCause) {
  EXPECT_EQ(table_error("none.h5", "psi", {"R"}), "1 test.fus:3:5: error: cannot read 'psi' from "
                                                  "'none.h5': No such file or directory");
  EXPECT_HAS(table_error(write("a.csv", "1,2\n"), "psi", {"R"}), "not an HDF5 file");
  EXPECT_HAS(table_error(folder, "psi", {"R"}), "it is a folder, and has no 'index.h5'");
  EXPECT_HAS(table_error(file, "Psi", {"R"}), "no such dataset; did you mean 'psi'?");
  EXPECT_HAS(table_error(file, "packed", {"R"}), "packed with 'scale_factor'");
  EXPECT_HAS(table_error(file, "note", {"R"}), "does not hold real numbers");
  EXPECT_HAS(table_error(file, "psi", {"R"}), "one position for each dimension");
  EXPECT_HAS(table_error(file, "psi", {"r", "Z"}), "dimension 1, which is 'R'");
  EXPECT_HAS(table_error(file, "Z", {"Z"}), "no dimension scale attached");
  EXPECT_HAS(table_error(file, "profile", {"s"}), "rise or fall strictly");
}

} // namespace
} // namespace fusion
