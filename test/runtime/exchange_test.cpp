#include "comm/packing.h"
#include "random_shares.h"

#include <cstring>
#include <numeric>

namespace {

/// The most bytes that MPI has been asked to send to one rank at once.
fusion::Index longest_message = 0;

void note_message(int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  longest_message = std::max(longest_message, fusion::Index{count} * size);
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

} // namespace

// MPI's profiling interface shows what is really sent.
int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  note_message(count, type);
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Ialltoallv(const void *out, const int counts[], const int offsets[], MPI_Datatype type,
                   void *in, const int in_counts[], const int in_offsets[], MPI_Datatype in_type,
                   MPI_Comm comm, MPI_Request *request) {
  for (int rank = 0; rank < size_of(comm); ++rank)
    note_message(counts[rank], type);
  return PMPI_Ialltoallv(out, counts, offsets, type, in, in_counts, in_offsets, in_type, comm,
                         request);
}

int MPI_Ialltoallw(const void *out, const int counts[], const int offsets[],
                   const MPI_Datatype types[], void *in, const int in_counts[],
                   const int in_offsets[], const MPI_Datatype in_types[], MPI_Comm comm,
                   MPI_Request *request) {
  for (int rank = 0; rank < size_of(comm); ++rank)
    note_message(counts[rank], types[rank]);
  return PMPI_Ialltoallw(out, counts, offsets, types, in, in_counts, in_offsets, in_types, comm,
                         request);
}

namespace fusion {
namespace {

/// Memory for a box, in which the first dimension or the last is contiguous.
struct Block {
  Block(Element element, int dims, const Box &box, bool first_fastest)
      : bytes(volume(dims, box) * bytes_of(element), std::byte{255}),
        view(bytes.data(), element, dims, box) {
    if (!first_fastest)
      return;
    view.origin = bytes.data();
    for (Index dim = 0, stride = bytes_of(element); dim < dims; stride *= box[dim++].size()) {
      view.strides[dim] = stride;
      view.origin -= box[dim].begin * stride;
    }
  }

  std::byte *at(const Point &point) const {
    std::byte *place = view.origin;
    for (std::size_t dim = 0; dim < point.size(); ++dim)
      place += point[dim] * view.strides[dim];
    return place;
  }

  std::vector<std::byte> bytes;
  View view;
};

/// A random exchange, and the memory on both sides.
struct Case {
  Case(Run &run, int seed)
      : rank(run.ranks().rank()), shares(seed, run.ranks().size()),
        element(static_cast<Element>(seed % 4)),
        source(element, shares.dims, shares.space, seed % 3 == 0),
        target(element, shares.dims, shares.space, seed % 5 == 0), expected(target.bytes),
        exchange(make_exchange(
            run, run.ranks(),
            plan_redistribution(shares.dims, element, shares.sources, shares.targets, rank),
            target.view, source.view, run.timers.find("u", "transpose", here))) {}

  void start(int pass) {
    for (const Point &point : points_of(shares.dims, shares.space)) {
      const auto mark = static_cast<Index>(label(point)) + pass;
      const Index value[2] = {element == Element::boolean ? mark % 3 == 0 : mark, ~mark};
      if (holds(shares.sources[rank], point))
        std::memcpy(source.at(point), value, bytes_of(element));
      if (holds(shares.targets[rank], point) && shares.has_source(point))
        std::memcpy(&expected[target.at(point) - target.bytes.data()], value, bytes_of(element));
    }
    exchange->start(target.view, source.view);
  }

  int rank;
  RandomShares shares;
  Element element;
  Block source, target;
  std::vector<std::byte> expected;
  std::unique_ptr<Exchange> exchange;
};

Options by(std::size_t kind) {
  Options options;
  options.exchange = static_cast<ExchangeKind>(kind);
  return options;
}

TEST(Exchange, EveryStrategyMovesRandomBoxesAndCountsAlike) {
  int first_seed = 0;
  for (const auto &ranks : all_networks()) {
    for (std::size_t kind = 0; kind < exchange_names.size(); ++kind) {
      TestRun test(by(kind), ranks);
      longest_message = 0;
      for (int seed = first_seed; seed < first_seed + 6; seed += 2) {
        SCOPED_TRACE(fmt::format("{}, seed {}", exchange_names[kind], seed));
        Case a(test.run, seed), b(test.run, seed + 1);
        const Index before = ranks->traffic().bytes;
        for (const int pass : {0, 1}) {
          a.start(pass);
          b.start(pass);
          for (Case *done : {pass ? &a : &b, pass ? &b : &a}) {
            done->exchange->finish();
            EXPECT_TRUE(done->target.bytes == done->expected);
          }
        }
        Index planned = 0;
        for (const Case *c : {&a, &b})
          planned +=
              traffic_of(c->shares.dims, c->element, c->shares.sources, c->shares.targets).bytes;
        EXPECT_EQ(ranks->combine(ranks->traffic().bytes - before, Combiner::sum), 2 * planned);
      }
      const bool one_node = ranks->most(ranks->node()) == 0;
      const bool shares = test.run.options.exchange == ExchangeKind::shared;
      EXPECT_LE(longest_message, shares && one_node ? 0 : ranks->piece_bytes());
    }
    first_seed += 6;
  }
}

/// Large enough for threads, several rounds and the trial of `auto`.
TEST(Exchange, ALargeTransposeHasBoundedBuffers) {
  const auto ranks = world(Index{1} << 30, 2);
  constexpr Index n = 2500;
  Shares rows, columns;
  for (int rank = 0; rank < ranks->size(); ++rank) {
    rows.push_back({{{portion(n, ranks->size(), rank), {0, n}}}});
    columns.push_back({{{{0, n}, portion(n, ranks->size(), rank)}}});
  }
  const Box row = rows[ranks->rank()][0], column = columns[ranks->rank()][0];
  const Block source(Element::integer, 2, row, false);
  auto *numbers = reinterpret_cast<Index *>(source.view.at(2, row));
  std::iota(numbers, numbers + volume(2, row), row[0].begin * n);

  for (std::size_t kind = 0; kind < (ranks->size() > 1 ? exchange_names.size() : 1); ++kind) {
    TestRun test(by(kind), ranks);
    const Block target(Element::integer, 2, column, true);
    longest_message = 0;
    const auto exchange = make_exchange(
        test.run, *ranks, plan_redistribution(2, Element::integer, rows, columns, ranks->rank()),
        target.view, source.view, test.run.timers.find("u", "transpose", here));
    exchange->start(target.view, source.view);
    exchange->finish();
    const auto *got = reinterpret_cast<const Index *>(target.bytes.data());
    Index wrong = 0;
    for (Index j = column[1].begin; j < column[1].end; ++j)
      for (Index i = 0; i < n; ++i)
        wrong += *got++ != i * n + j;
    EXPECT_EQ(wrong, 0) << exchange_names[kind];
    EXPECT_LT(test.run.memory.reserved_bytes(), 3 << 20);
    EXPECT_LE(longest_message, 1 << 20);
    EXPECT_TRUE(longest_message > 0 || ranks->size() < 3);
  }
}

TEST(Exchange, AnUnknownOneIsRefused) {
  const TestRun test;
  const auto parse = [&](const char *name) {
    const char *argv[] = {"test", "--exchange", name};
    return parse_command_line(test.program, 3, argv).exchange;
  };
  EXPECT_EQ(parse("alltoallw"), ExchangeKind::alltoallw);
  EXPECT_EQ(
      error_of([&] { parse("pigeon"); }),
      "2 error: --exchange: there is no exchange 'pigeon'; choose from auto, pairwise, isend, "
      "alltoallv, alltoallw, shared");
}

TEST(Communicator, TheEnvironmentLowersItsLimits) {
  const auto ranks = world();
  const auto obey = [&](const char *name, const char *value) {
    setenv(name, value, 1);
    const std::string error = error_of([&] { ranks->obey_environment(); });
    unsetenv(name);
    return error;
  };
  EXPECT_EQ(obey("FUSION_MESSAGE_BYTES", "100"), "no error");
  EXPECT_EQ(ranks->piece_bytes(), 96);
  EXPECT_EQ(ranks->node(), 0);
  EXPECT_EQ(obey("FUSION_NODE_RANKS", "2"), "no error");
  EXPECT_EQ(ranks->node(), ranks->rank() / 2 * 2);
  EXPECT_EQ(obey("FUSION_NODE_RANKS", "0"),
            "2 error: FUSION_NODE_RANKS is '0', but must be a whole number of at least 1");
  EXPECT_HAS(obey("FUSION_MESSAGE_BYTES", "64k"), "2 error: FUSION_MESSAGE_BYTES is '64k'");
}

} // namespace
} // namespace fusion
