#include "support.h"

#include <fcntl.h>

namespace fusion {
namespace {

namespace fs = std::filesystem;

/// An output of one scalar, which counts its records.
struct Crashes : InFolder {
  void SetUp() override {
    InFolder::SetUp();
    Options options;
    options.out = folder;
    test.emplace(options);
    count = &test->context.declare_array("count", Element::integer, replicated, {}, forever);
    test->context.declare_output("live", {{"count", count}}, here);
    test->context.allocate();
    test->context.open_outputs();
  }

  void TearDown() override {
    test->run.results.close();
    test.reset();
    InFolder::TearDown();
  }

  void record_until(Index end) {
    for (Index &number = at<Index>(*count, {}); number < end; ++number)
      test->context.record(0, number, 0, {count});
  }

  Index records_in(const std::string &name) const {
    const hdf5::Handle file(H5Fopen(path(name).c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
    const hdf5::Handle dataset(H5Dopen2(file, "count", H5P_DEFAULT));
    std::vector<Index> values(hdf5::shape_of(dataset)[0]);
    H5Dread(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    for (Index i = 0; i < std::ssize(values); ++i)
      EXPECT_EQ(values[i], i);
    return std::ssize(values);
  }

  std::optional<TestRun> test;
  Array *count = nullptr;
};

TEST_F(Crashes, ReadersSeeOnlyWhatIsPublished) {
  record_until(300);
  test->run.results.publish();
  record_until(5000);
  EXPECT_EQ(records_in("live.h5"), 300);
  test->run.ranks().barrier(); // Closing the file publishes the rest.
}

TEST_F(Crashes, TheJournalMendsAFileOfWhichOnlySomeWritesReachedTheDisk) {
  Results &results = test->run.results;
  record_until(300);
  results.publish();
  const bool is_root = test->run.ranks().is_root();
  std::string secured;
  if (is_root) {
    results.secure();
    secured = File(path("live.h5"), O_RDONLY).read_all();
    secured.resize(secured.find_last_not_of('\0') + 1);
  }
  for (const Index end : {2000, 40000}) {
    record_until(end);
    results.publish();
  }
  if (!is_root)
    return;
  // The updates in place arrived, but nothing that they refer to.
  for (const Text ending : {"", ".journal"})
    fs::copy(path("live.h5") + ending, path("crashed.h5") + ending);
  const Index size = fs::file_size(path("crashed.h5"));
  fs::resize_file(path("crashed.h5"), secured.size());
  fs::resize_file(path("crashed.h5"), size);
  OrderedFile::recover(path("crashed.h5"));
  EXPECT_EQ(records_in("crashed.h5"), 300);
  EXPECT_LT(fs::file_size(path("crashed.h5")), 1 << 20);
  EXPECT_FALSE(fs::exists(path("crashed.h5.journal")));
}

} // namespace
} // namespace fusion
