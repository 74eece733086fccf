#include "comm/combination.h"

namespace fusion {
namespace {

/// For each round, the points that each rank adds up.
using Dealing = std::vector<std::vector<Batch>>;

Dealing deal(int ranks, std::span<const Summand> summands) {
  Index bytes = 0;
  for (const Summand &summand : summands)
    bytes += summand.points() * summand.point_bytes();
  const Index most = best_round_bytes(ranks);
  Dealing rounds((bytes + most - 1) / most, std::vector<Batch>(ranks));
  Index part = 0;
  for (std::vector<Batch> &round : rounds)
    for (Batch &batch : round) {
      for (const Summand &summand : summands)
        batch.add(summand, portion(summand.points(), std::ssize(rounds) * ranks, part));
      ++part;
    }
  return rounds;
}

class Local final : public Combination {
public:
  Local(LanePool &pool, std::span<const Summand> given)
      : pool(pool), ranks(pool.nodes.between), summands(widest_first(given)),
        rounds(deal(ranks.size(), summands)) {
    // The first batch is the largest.
    if (rounds.empty())
      return;
    pitch = (rounds[0][0].bytes / Index{sizeof(Complex)} + 1) * Index{sizeof(Complex)};
    pool.find(pitch * ranks.size()).inbox();
    requests.reserve(2 * static_cast<std::size_t>(ranks.size()));
  }
  Local(const Local &) = delete;
  Local &operator=(const Local &) = delete;
  /// An error may have come between `start` and `finish`.
  ~Local() override { Communicator::wait(requests); }

  void start(bool) override {
    if (rounds.empty())
      return;
    lane = &pool.take(pitch * ranks.size());
    send_terms(rounds[0]);
  }

  void finish() override {
    for (const std::vector<Batch> &round : rounds) {
      if (&round != rounds.data())
        send_terms(round);
      return_sums(round);
    }
    if (lane)
      lane->release();
  }

private:
  std::span<std::byte> place(std::byte *buffer, int rank, const Batch &batch) const {
    return {buffer + rank * pitch, static_cast<std::size_t>(batch.bytes)};
  }

  void send_terms(std::span<const Batch> round) {
    const int own = ranks.rank();
    for (int rank = 0; rank < ranks.size(); ++rank) {
      const auto terms = place(rank == own ? lane->inbox() : lane->board(), rank, round[rank]);
      round[rank].pack(terms.data());
      if (rank == own)
        continue;
      ranks.receive(place(lane->inbox(), rank, round[own]), rank, exchange_tag, requests);
      ranks.send(terms, rank, exchange_tag, requests);
    }
  }

  void return_sums(std::span<const Batch> round) {
    const int own = ranks.rank();
    Communicator::wait(requests);
    const std::span<std::byte> sums = place(lane->inbox(), 0, round[own]);
    for (int rank = 1; rank < ranks.size(); ++rank)
      round[own].fold(sums.data(), sums.data(), place(lane->inbox(), rank, round[own]).data());
    for (int rank = 0; rank < ranks.size(); ++rank)
      if (rank != own) {
        ranks.receive(place(lane->board(), rank, round[rank]), rank, exchange_tag, requests);
        ranks.send(sums, rank, exchange_tag, requests);
      }
    Communicator::wait(requests);
    for (int rank = 0; rank < ranks.size(); ++rank)
      round[rank].unpack(rank == own ? sums.data()
                                     : place(lane->board(), rank, round[rank]).data());
  }

  LanePool &pool;
  Communicator &ranks; ///< The pool's own, on which no other message has this tag.
  const std::vector<Summand> summands;
  const Dealing rounds;
  Index pitch = 0;
  std::vector<MPI_Request> requests;
  Lane *lane = nullptr;
};

} // namespace

std::unique_ptr<Combination> combine_locally(LanePool &pool, std::span<const Summand> summands) {
  return std::make_unique<Local>(pool, summands);
}

Traffic local_traffic(const Communicator &any, int ranks, std::span<const Summand> summands) {
  Traffic total;
  for (const std::vector<Batch> &round : deal(ranks, summands))
    for (const Batch &batch : round) {
      const Traffic each = any.message_of(batch.bytes);
      total.bytes += 2 * each.bytes * (ranks - 1);
      total.messages += 2 * each.messages * (ranks - 1);
    }
  return total;
}

} // namespace fusion
