// MPI, with 64-bit sizes, counted traffic and errors that reach every rank.
#pragma once

#include "fusion/types.h"

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <mpi.h>
#include <span>
#include <string>
#include <vector>

namespace fusion {

/// What one rank has sent. A collective counts as one message of the data that the rank gives.
struct Traffic {
  Index bytes = 0, messages = 0;
};

/// The tag of redistributions, and the highest that MPI guarantees. Halos have those below it.
constexpr int exchange_tag = 32767;

/// Calls are collective, but for `send`, `receive` and those that return a fact.
class Communicator {
public:
  /// Works on a duplicate of `parent`. Larger messages than `piece_bytes`, a multiple of 16, go in
  /// pieces. A machine with more than `node_ranks` ranks is taken for several nodes.
  explicit Communicator(MPI_Comm parent, Index piece_bytes = Index{1} << 30,
                        int node_ranks = std::numeric_limits<int>::max());
  /// The ranks of `parent` that give the same `group`, in their order there.
  Communicator(const Communicator &parent, int group);
  Communicator(const Communicator &) = delete;
  Communicator &operator=(const Communicator &) = delete;
  ~Communicator();

  /// Rank 0 of so many ranks, which do not exist. It serves only the calls that return a fact.
  std::shared_ptr<Communicator> imagine(int count) const;

  /// Lowers the constructor's limits to rank 0's `FUSION_MESSAGE_BYTES` and `FUSION_NODE_RANKS`.
  void obey_environment();

  MPI_Comm handle() const { return comm; }
  int rank() const { return own_rank; }
  int size() const { return ranks; }
  bool is_root() const { return own_rank == 0; }
  Index piece_bytes() const { return shared->piece_bytes; }
  /// A number that only the ranks of one node have in common.
  int node() const;
  /// Includes that of the communicators made from this one.
  Traffic traffic() const { return shared->traffic; }
  /// One message, and the pieces that it counts for.
  Traffic message_of(Index bytes) const {
    return {bytes, (bytes + piece_bytes() - 1) / piece_bytes()};
  }
  /// Adds what has gone by other means than this class's.
  void count(Traffic sent);

  /// Each adds to `requests` what `wait` must complete.
  void send(std::span<const std::byte> data, int to, int tag, std::vector<MPI_Request> &requests);
  void receive(std::span<std::byte> data, int from, int tag, std::vector<MPI_Request> &requests);
  static void wait(std::vector<MPI_Request> &requests);
  /// Lets messages move on, and does not wait.
  static void advance(std::vector<MPI_Request> &requests);
  /// These return once the data is the caller's again.
  void send(std::span<const std::byte> data, int to, int tag);
  void receive(std::span<std::byte> data, int from, int tag);

  void barrier() const;
  /// Rank 0's answer. It is not the program's data, so it counts as no traffic.
  bool root_says(bool answer) const;
  /// The largest of the ranks' values. It too counts as no traffic.
  Index most(Index value) const;
  void broadcast(void *data, Index bytes, int root);
  void broadcast(std::string &text, int root);
  /// In place. `max` and `min` keep a NaN.
  void combine(void *data, Index count, Element element, Combiner combiner);
  Index combine(Index value, Combiner combiner);
  double combine(double value, Combiner combiner);
  /// Adds up all ranks' reals, and deals out the sums: to each rank in turn, its count of them.
  void sum_and_deal(const double *all, std::span<const Index> counts, double *own);
  /// Gives every rank the reals of each rank in turn.
  void gather_everywhere(const double *own, std::span<const Index> counts, double *all);
  /// Replaces the data by the sum of that of the earlier ranks; rank 0's is left as it is.
  void sum_earlier(void *data, Index count, Element element);

  /// What `combine` gives MPI. A complex number goes as two reals.
  MPI_Op operation(Element element, Combiner combiner) const;
  static MPI_Datatype unit_of(Element element);

  /// Runs an action that needs no other rank. If it throws an `Error` on any rank, every rank
  /// throws that of the first.
  void together(const std::function<void()> &action);
  /// As `together`, but only rank 0 acts.
  void on_root(const std::function<void()> &action);

private:
  struct Shared {
    Shared(MPI_Comm all, Index piece_bytes, int node_ranks);
    Shared(const Shared &) = delete;
    Shared &operator=(const Shared &) = delete;
    ~Shared();

    Index piece_bytes;
    int node_ranks;
    std::vector<int> machine; ///< The ranks that could share memory with this one.
    int place = 0;            ///< This one's among them.
    Traffic traffic;
    MPI_Op real_max = MPI_OP_NULL, real_min = MPI_OP_NULL;
  };

  Communicator(std::shared_ptr<Shared> shared, int ranks)
      : shared(std::move(shared)), ranks(ranks) {}

  /// Calls `action(offset, bytes)` for each piece of a message.
  template <class Action>
  void in_pieces(Index bytes, bool sent, Action action);

  std::shared_ptr<Shared> shared;
  MPI_Comm comm = MPI_COMM_NULL;
  int own_rank = 0, ranks = 1;
};

} // namespace fusion
