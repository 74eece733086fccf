#include "support.h"

#include <fstream>

namespace fusion {

std::shared_ptr<Communicator> world(Index piece_bytes, int node_ranks) {
  return std::make_shared<Communicator>(MPI_COMM_WORLD, piece_bytes, node_ranks);
}

std::vector<std::shared_ptr<Communicator>> all_networks() {
  constexpr Index long_bytes = 1 << 30;
  const auto one_node = world();
  // Larger nodes leave one rank or two over.
  const int most = one_node->size() > 4 ? 4 : 2;
  return {one_node, world(long_bytes), world(64, most), world(long_bytes, most), world(512, 1)};
}

std::vector<Point> points_of(int rank, const Box &box) {
  std::vector<Point> points = {{}};
  for (int dim = 0; dim < rank; ++dim)
    for (const Point &start : std::exchange(points, {}))
      for (Index i = box[dim].begin; i < box[dim].end; ++i)
        points.emplace_back(start).push_back(i);
  return points;
}

double label(const Point &point) {
  Index number = 1;
  for (const Index index : point)
    number = number * 1000 + index;
  return static_cast<double>(number);
}

std::string error_of(const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    return fmt::format("{} {}", error.status, error.what());
  }
  return "no error";
}

Options split_as(const std::string &grid) {
  Options options;
  options.wishes.splits = {grid};
  return options;
}

std::vector<Options> all_splits() {
  const int ranks = world()->size();
  std::vector<Options> splits;
  for (int parts = 1; parts <= ranks; ++parts)
    if (ranks % parts == 0)
      splits.push_back(split_as(fmt::format("x:{},y:{}", parts, ranks / parts)));
  return splits;
}

void InFolder::SetUp() {
  const auto ranks = world();
  folder = testing::TempDir() + "fusion-runtime-XXXXXX";
  if (ranks->is_root()) {
    EXPECT_NE(mkdtemp(folder.data()), nullptr);
  }
  ranks->broadcast(folder, 0);
}

void InFolder::TearDown() {
  const auto ranks = world();
  ranks->barrier();
  ranks->on_root([&] { std::filesystem::remove_all(folder); });
}

std::string InFolder::write(const std::string &name, const std::string &text) const {
  world()->on_root([&] { std::ofstream(path(name)) << text; });
  return path(name);
}

std::string InFolder::contents(const std::string &path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace fusion
