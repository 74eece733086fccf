#include "comm/combination.h"
#include "comm/waiting.h"

namespace fusion {
namespace {

/// A batch, and how MPI sees it.
struct Round : Batch {
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op operation = MPI_OP_NULL;
};

/// MPI tells an operation only the datatype, so that of a mixed batch points to the batch.
/// The key of that attribute exists while any of these does.
class BatchKey {
public:
  BatchKey() {
    if (holders++ == 0)
      MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, nullptr);
  }
  BatchKey(const BatchKey &) = delete;
  BatchKey &operator=(const BatchKey &) = delete;
  ~BatchKey() {
    if (--holders == 0)
      MPI_Type_free_keyval(&key);
  }

  static int get() { return key; }

private:
  static inline int holders = 0, key = MPI_KEYVAL_INVALID;
};

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void fold_mixed(void *earlier, void *later, int *count, MPI_Datatype *type) {
  const Round *batch = nullptr;
  int found = 0;
  MPI_Type_get_attr(*type, BatchKey::get(), static_cast<void *>(&batch), &found);
  auto *result = static_cast<std::byte *>(later);
  if (*count > 0)
    batch->fold(result, static_cast<std::byte *>(earlier), result);
}

/// A node's ranks are combined in their order.
class Collective final : public Combination {
public:
  Collective(LanePool &pool, std::span<const Summand> given)
      : pool(pool), summands(widest_first(given)) {
    for (const Summand &summand : summands)
      add(summand);
    MPI_Op_create(fold_mixed, false, &mixed);
    for (Round &batch : batches) {
      describe(batch);
      bytes += batch.bytes;
    }
    if (!batches.empty())
      pool.find(batches[0].bytes);
  }
  Collective(const Collective &) = delete;
  Collective &operator=(const Collective &) = delete;
  ~Collective() override {
    // An error may have come between `start` and `finish`.
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (Round &batch : batches)
      if (batch.operation == mixed)
        MPI_Type_free(&batch.type);
    MPI_Op_free(&mixed);
  }

  void start(bool overlapped) override {
    if (batches.empty())
      return;
    lane = &pool.take(batches[0].bytes);
    pool.ranks.count(pool.ranks.message_of(bytes));
    begin(batches[0], overlapped);
  }

  void finish() override {
    for (std::size_t round = 0; round < batches.size(); ++round) {
      if (round > 0)
        begin(batches[round], false);
      end(batches[round]);
    }
    if (lane)
      lane->release();
  }

private:
  /// Up to this, one rank combines a node's boards sooner than all could meet again.
  static constexpr Index most_unshared_bytes = 4096;

  void add(const Summand &summand) {
    const Index size = summand.point_bytes();
    for (Interval rest = {0, summand.points()}; !rest.empty();) {
      if (batches.empty() || batches.back().bytes == pool.round_bytes())
        batches.emplace_back();
      Round &batch = batches.back();
      const Index taken = std::min(rest.size(), (pool.round_bytes() - batch.bytes) / size);
      batch.add(summand, {rest.begin, rest.begin + taken});
      rest.begin += taken;
    }
  }

  void describe(Round &batch) const {
    const auto operation = [&](const Batch::Segment &segment) {
      const Element element = segment.summand->array->element;
      return std::pair(Communicator::unit_of(element),
                       pool.ranks.operation(element, segment.summand->combiner));
    };
    std::tie(batch.type, batch.operation) = operation(batch.segments[0]);
    if (std::ranges::all_of(batch.segments, [&](const Batch::Segment &segment) {
          return operation(segment) == operation(batch.segments[0]);
        })) {
      MPI_Type_size(batch.type, &batch.count);
      batch.count = static_cast<int>(batch.bytes) / batch.count;
      return;
    }
    // As one element, which MPI cannot cut up.
    batch.count = 1;
    batch.operation = mixed;
    MPI_Type_contiguous(static_cast<int>(batch.bytes), MPI_BYTE, &batch.type);
    MPI_Type_commit(&batch.type);
    MPI_Type_set_attr(batch.type, BatchKey::get(), &batch);
  }

  /// Leaves the node's result on the first board, which is whole once all have signalled.
  void fold_node(const Round &batch) const {
    const Communicator &node = pool.nodes.within;
    const int parts = batch.bytes > most_unshared_bytes ? node.size() : 1;
    if (node.rank() < parts) {
      lane->await();
      for (int local = 1; local < node.size(); ++local)
        batch.fold(lane->board(0), lane->board(0), lane->board(local), parts, node.rank());
    }
    lane->signal();
  }

  void begin(const Round &batch, bool overlapped) {
    lane->await();
    batch.pack(lane->board());
    lane->signal();
    if (pool.nodes.count() == 1)
      return;
    fold_node(batch);
    if (!pool.nodes.within.is_root())
      return;
    lane->await();
    const Waiting waiting;
    MPI_Comm leaders = pool.nodes.between.handle();
    if (overlapped)
      MPI_Iallreduce(MPI_IN_PLACE, lane->board(), batch.count, batch.type, batch.operation, leaders,
                     &request);
    else
      MPI_Allreduce(MPI_IN_PLACE, lane->board(), batch.count, batch.type, batch.operation, leaders);
  }

  void wait() {
    const Waiting waiting;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

  void end(const Round &batch) {
    const int ranks = pool.nodes.within.size();
    std::byte *result = lane->board(0);
    alignas(Complex) std::byte own[most_unshared_bytes];
    if (pool.nodes.count() > 1) {
      wait();
      lane->signal();
      lane->await(0);
    } else if (batch.bytes > most_unshared_bytes) {
      fold_node(batch);
      lane->await();
    } else {
      lane->await();
      for (int local = 1; local < ranks; ++local, result = own)
        batch.fold(own, result, lane->board(local));
    }
    batch.unpack(result);
    lane->signal();
  }

  BatchKey key;
  LanePool &pool;
  const std::vector<Summand> summands;
  std::vector<Round> batches; ///< The first is the largest.
  Index bytes = 0;
  MPI_Op mixed = MPI_OP_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  Lane *lane = nullptr;
};

} // namespace

std::unique_ptr<Combination> combine_across(LanePool &pool, std::span<const Summand> summands) {
  return std::make_unique<Collective>(pool, summands);
}

} // namespace fusion
