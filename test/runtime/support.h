// What the runtime's tests share.
#pragma once

#include "core/error.h"
#include "core/strided.h"
#include "run/run.h"

#include <filesystem>
#include <fmt/format.h>
#include <gtest/gtest.h>

namespace fusion {

using Point = std::vector<Index>;

constexpr Site here = {"test.fus", 3, 5};

/// All ranks. Its messages go in small pieces, so that the cutting is tested throughout.
std::shared_ptr<Communicator> world(Index piece_bytes = 512, int node_ranks = 1 << 20);
/// All ranks, as one node and as several of each kind, with short messages and with long.
std::vector<std::shared_ptr<Communicator>> all_networks();

std::vector<Point> points_of(int rank, const Box &box);

template <class T>
T &at(const Array &array, const Point &point) {
  Index offset = 0;
  for (int dim = 0; dim < array.rank; ++dim)
    offset += point[dim] * array.strides[dim];
  return array.data<T>()[offset];
}

/// A whole number that tells points apart.
double label(const Point &point);

inline Dim whole(int axis, Index margin = 0) {
  return {axis, Points::whole, margin, margin, false};
}

/// The message of the `Error` that an action throws, after its exit status.
std::string error_of(const std::function<void()> &action);

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

/// A run of a program with no params, for a test to drive.
struct TestRun {
  explicit TestRun(Options options = {}, std::shared_ptr<Communicator> ranks = world())
      : run(program, std::move(options), std::move(ranks)) {}

  Program program = {"test", "", "the spec", "1.2.3", {}, nullptr};
  Run run;
  Context context{run};
};

/// Options that fix the grid of the only layout.
Options split_as(const std::string &grid);
/// Every way to split the axes `x` and `y` over all ranks.
std::vector<Options> all_splits();

/// A test with an empty folder that all ranks see.
class InFolder : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  std::string path(const std::string &name) const { return folder + "/" + name; }
  /// Collective.
  std::string write(const std::string &name, const std::string &text) const;
  static std::string contents(const std::string &path);

  std::string folder;
};

} // namespace fusion
