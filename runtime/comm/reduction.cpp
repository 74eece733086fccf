#include "comm/reduction.h"

#include "comm/exact_total.h"
#include "comm/packing.h"
#include "comm/waiting.h"
#include "core/arithmetic.h"

namespace fusion {
namespace {

/// Some points of an item's window, and where they lie in a message.
struct Segment {
  ReductionItem item;
  Interval points;
  Index offset;
};

/// One round's segments.
struct Batch {
  /// Sets `result` to `earlier` combined with `later`, in one of `parts` of each segment.
  void fold(std::byte *result, const std::byte *earlier, const std::byte *later, int parts = 1,
            int part = 0) const {
    for (const Segment &segment : segments)
      with_type(segment.item.array->element, [&]<class T>(T) {
        T *to = reinterpret_cast<T *>(result + segment.offset);
        const T *a = reinterpret_cast<const T *>(earlier + segment.offset);
        const T *b = reinterpret_cast<const T *>(later + segment.offset);
        const Combiner combiner = segment.item.combiner;
        const auto [begin, end] = portion(segment.points.size(), parts, part);
        if (combiner == Combiner::sum)
          for (Index i = begin; i < end; ++i)
            to[i] = plus(a[i], b[i]);
        else
          for (Index i = begin; i < end; ++i)
            to[i] = combined(combiner, a[i], b[i]);
      });
  }

  void carry(Way way, std::byte *buffer) const {
    for (const auto &[item, points, offset] : segments)
      fusion::carry(way, item.array->element, item.array->rank, item.array->window, points,
                    View(*item.array), buffer + offset);
  }

  std::vector<Segment> segments;
  Index bytes = 0;
  // How MPI sees it.
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op operation = MPI_OP_NULL;
};

/// MPI tells an operation only the datatype, so that of a mixed batch points to the batch.
int batch_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &made, nullptr);
    return made;
  }();
  return key;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void fold_mixed(void *earlier, void *later, int *count, MPI_Datatype *type) {
  const Batch *batch = nullptr;
  int found = 0;
  MPI_Type_get_attr(*type, batch_key(), static_cast<void *>(&batch), &found);
  auto *result = static_cast<std::byte *>(later);
  if (*count > 0)
    batch->fold(result, static_cast<std::byte *>(earlier), result);
}

/// The items that one communicator combines. A node's ranks are combined in their order.
class Combination {
public:
  Combination(LanePool &pool, std::span<const ReductionItem> items) : pool(pool) {
    // The widest first, which aligns them all.
    for (const Element element :
         {Element::complex, Element::real, Element::integer, Element::boolean})
      for (const ReductionItem item : items)
        if (item.array->element == element)
          add(item);
    MPI_Op_create(fold_mixed, false, &mixed);
    for (Batch &batch : batches) {
      describe(batch);
      bytes += batch.bytes;
    }
    if (!batches.empty())
      pool.find(batches[0].bytes);
  }
  Combination(const Combination &) = delete;
  Combination &operator=(const Combination &) = delete;
  ~Combination() {
    // An error may have come between `start` and `finish`.
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (Batch &batch : batches)
      if (batch.operation == mixed)
        MPI_Type_free(&batch.type);
    MPI_Op_free(&mixed);
  }

  void start(bool overlapped) {
    if (batches.empty())
      return;
    lane = &pool.take(batches[0].bytes);
    pool.ranks.count(pool.ranks.message_of(bytes));
    begin(batches[0], overlapped);
  }

  void finish() {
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

  void add(ReductionItem item) {
    const Index size = bytes_of(item.array->element);
    for (Interval rest = {0, volume(item.array->rank, item.array->window)}; !rest.empty();) {
      if (batches.empty() || batches.back().bytes == pool.round_bytes())
        batches.emplace_back();
      Batch &batch = batches.back();
      const Index taken = std::min(rest.size(), (pool.round_bytes() - batch.bytes) / size);
      batch.segments.push_back({item, {rest.begin, rest.begin + taken}, batch.bytes});
      batch.bytes += taken * size;
      rest.begin += taken;
    }
  }

  void describe(Batch &batch) const {
    const auto operation = [&](const Segment &segment) {
      const Element element = segment.item.array->element;
      return std::pair(Communicator::unit_of(element),
                       pool.ranks.operation(element, segment.item.combiner));
    };
    std::tie(batch.type, batch.operation) = operation(batch.segments[0]);
    if (std::ranges::all_of(batch.segments, [&](const Segment &segment) {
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
    MPI_Type_set_attr(batch.type, batch_key(), &batch);
  }

  /// Leaves the node's result on the first board, which is whole once all have signalled.
  void fold_node(const Batch &batch) const {
    const Communicator &node = pool.nodes.within;
    const int parts = batch.bytes > most_unshared_bytes ? node.size() : 1;
    if (node.rank() < parts) {
      lane->await();
      for (int local = 1; local < node.size(); ++local)
        batch.fold(lane->board(0), lane->board(0), lane->board(local), parts, node.rank());
    }
    lane->signal();
  }

  void begin(const Batch &batch, bool overlapped) {
    lane->await();
    batch.carry(Way::pack, lane->board());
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

  void end(const Batch &batch) {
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
    batch.carry(Way::unpack, result);
    lane->signal();
  }

  LanePool &pool;
  std::vector<Batch> batches; ///< The first is the largest.
  Index bytes = 0;
  MPI_Op mixed = MPI_OP_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  Lane *lane = nullptr;
};

/// Groups may hold copies of one array, and a sum's bits depend on its order. So they combine node
/// by node only if they all fall into nodes alike.
LanePool &pool_for(Communicator &group, const Communicator &all, Lanes &lanes) {
  if (&group == &all)
    return lanes.of(group);
  std::vector<int> first_group = lanes.of(group).nodes.node_of;
  MPI_Bcast(first_group.data(), group.size(), MPI_INT, 0, all.handle());
  return lanes.of(group, all.most(first_group != lanes.of(group).nodes.node_of) != 0);
}

class GroupReduction final : public Reduction {
public:
  GroupReduction(ProcessGrid &grid, Lanes &lanes, Timer &timer,
                 std::span<const ReductionItem> items, std::span<const int> axes, int threads,
                 bool reproducible)
      : timer(timer), threads(threads), leads(grid.leads(axes)) {
    Communicator &all = grid.communicator();
    ProcessGrid *group = grid.group(axes);
    // A scalar may steer control flow, so all ranks take the result of one group.
    std::vector<ReductionItem> over_all, over_group;
    for (const ReductionItem item : items) {
      if (reproducible && ExactTotal::suits(item)) {
        over_all.push_back(exact_totals.emplace_back(*item.array, threads).digits());
        continue;
      }
      if (item.array->rank == 0)
        scalars.push_back(item);
      (item.array->rank == 0 || group == &grid ? over_all : over_group).push_back(item);
    }
    if (all.size() > 1 && !over_all.empty())
      combinations.emplace_back(lanes.of(all), over_all);
    if (group && !over_group.empty())
      combinations.emplace_back(pool_for(group->communicator(), all, lanes), over_group);
  }

  void start() override { begin(true); }

  void finish() override {
    const Stopwatch stopwatch(timer, Stopwatch::same_call);
    for (Combination &combination : combinations)
      combination.finish();
    for (const ExactTotal &total : exact_totals)
      total.round();
  }

  void run() override {
    begin(false);
    finish();
  }

private:
  void begin(bool overlapped) {
    const Stopwatch stopwatch(timer);
    for (const ReductionItem &item : scalars)
      with_type(item.array->element, [&]<class T>(T) {
        T *partials = item.array->data<T>();
        for (int thread = 1; thread < threads; ++thread)
          partials[0] = combined(item.combiner, partials[0], partials[thread * partial_stride]);
        if (!leads)
          partials[0] = neutral<T>(item.combiner);
      });
    for (ExactTotal &total : exact_totals)
      total.collect(leads);
    for (Combination &combination : combinations)
      combination.start(overlapped);
  }

  Timer &timer;
  int threads;
  bool leads;
  std::vector<ReductionItem> scalars;
  std::deque<ExactTotal> exact_totals;
  std::deque<Combination> combinations;
};

} // namespace

std::unique_ptr<Reduction> plan_reduction(ProcessGrid &grid, Lanes &lanes, Timer &timer,
                                          std::span<const ReductionItem> items,
                                          std::span<const int> axes, int threads,
                                          bool reproducible) {
  return std::make_unique<GroupReduction>(grid, lanes, timer, items, axes, threads, reproducible);
}

} // namespace fusion
