// Pieces, tiles and the parts round a hole each cover their box exactly once.
#include "sweep/partition.h"
#include "sweep/tiling.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace fusion::sweep {
namespace {

constexpr int rank = 3;
using Visits = std::map<std::array<Index, rank>, int>;

void visit(Visits &visits, Box box, const Box &within) {
  narrow(box, within, rank);
  for (Index i = box[0].begin; i < box[0].end; ++i)
    for (Index j = box[1].begin; j < box[1].end; ++j)
      for (Index k = box[2].begin; k < box[2].end; ++k)
        ++visits[{i, j, k}];
}

Visits once(const Box &box) {
  Visits visits;
  visit(visits, box, box);
  return visits;
}

class Covering : public testing::Test {
protected:
  static constexpr int trials = 60;

  Index number(Index least, Index most) {
    return std::uniform_int_distribution(least, most)(random);
  }

  Box some_box() {
    Box box{};
    for (int dim = 0; dim < rank; ++dim) {
      const Index begin = number(-3, 6);
      box[dim] = {begin, begin + number(1, 9)};
    }
    return box;
  }

private:
  std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed): the test must repeat.
};

TEST_F(Covering, PiecesCoverTheBoxAndKeepSerialAxesWhole) {
  for (int trial = 0; trial < trials; ++trial) {
    const Box box = some_box();
    std::array<SweepDim, rank> dims{};
    for (SweepDim &dim : dims)
      dim = {0, number(0, 1) == 1, number(0, 3) == 0};
    const Partition partition(box, dims, {2, 2, 2}, static_cast<int>(number(1, 7)));
    Visits visits;
    for (Index piece = 0; piece < partition.pieces(); ++piece) {
      visit(visits, partition.piece(piece), box);
      for (int dim = 0; dim < rank; ++dim) {
        const bool may_cut =
            !dims[dim].serial && (!dims[dim].coupled || dim == partition.seam_dim());
        EXPECT_TRUE(may_cut || partition.piece(piece)[dim] == everywhere()[dim]);
      }
    }
    EXPECT_EQ(visits, once(box));
  }
}

TEST_F(Covering, CutsFollowTheWorkAndLeaveRoomForSeams) {
  const Box box = {{{0, 400}, {0, 3}, {0, 4}}}, busy = {{{0, 80}, {0, 3}, {0, 4}}};
  const Partition::WorkIn work_in = [&](Box part) {
    narrow(part, busy, rank);
    return volume(rank, part);
  };
  for (const Index narrowest : {0, 30}) {
    const std::array<SweepDim, rank> dims = {{{0, true, false}}};
    Partition partition(box, dims, {narrowest}, 8);
    EXPECT_TRUE(partition.is_uneven(work_in, 8));
    partition.even_out(work_in);
    EXPECT_EQ(partition.is_uneven(work_in, 8), narrowest > 0);
    Visits visits;
    for (Index piece = 0; piece < partition.pieces(); ++piece) {
      visit(visits, partition.piece(piece), box);
      EXPECT_GE(intersect(partition.piece(piece)[0], box[0]).size(), narrowest);
    }
    EXPECT_EQ(visits, once(box));
  }
}

TEST_F(Covering, ShortOuterAxesCollapse) {
  const Box box = {{{0, 3}, {0, 1}, {0, 64}}};
  const std::array<SweepDim, rank> dims{};
  EXPECT_EQ(Partition(box, dims, {}, 8).pieces() % 8, 0);
}

TEST_F(Covering, TilesCoverTheBoxWhateverTheirLag) {
  for (int trial = 0; trial < trials; ++trial) {
    const Box box = some_box();
    const Index lag = number(0, 5);
    Visits visits;
    for_each_cell(box, everywhere(), {number(1, 4), number(1, 4), unbounded}, rank, [&](Box tile) {
      for (int dim = 0; dim < rank; ++dim)
        tile[dim] = {tile[dim].begin - lag, tile[dim].end - lag};
      visit(visits, tile, box);
    });
    EXPECT_EQ(visits, once(box));
  }
}

TEST_F(Covering, AHoleAndWhatIsOutsideItCoverTheBox) {
  for (int trial = 0; trial < trials; ++trial) {
    const Box box = some_box(), hole = some_box();
    Visits visits;
    visit(visits, hole, box);
    for_each_outside(box, hole, rank, [&](const Box &part) { visit(visits, part, everywhere()); });
    EXPECT_EQ(visits, once(box));
  }
}

} // namespace
} // namespace fusion::sweep
