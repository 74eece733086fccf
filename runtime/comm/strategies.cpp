// A round is never longer than a message may be, so its sizes fit MPI's ints.
#include "comm/strategies.h"

namespace fusion {
namespace {

/// A strategy that packs onto the lane's board, and receives into its inbox.
class Packing : public Strategy {
public:
  Packing(Communicator &ranks, const Timetable &timetable) : ranks(ranks), timetable(timetable) {}

protected:
  void pack(std::span<const PackedBox> loads, const Passage &passage) const {
    // Others may still be reading what an earlier operation left on the board.
    if (!loads.empty())
      passage.lane->await();
    carry(Way::pack, timetable.element, timetable.dims, loads, passage.source,
          passage.lane->board());
  }

  void unpack(std::span<const PackedBox> loads, const Passage &passage, std::byte *buffer) const {
    carry(Way::unpack, timetable.element, timetable.dims, loads, passage.target, buffer);
  }

  void unpack(std::span<const PackedBox> loads, const Passage &passage) const {
    if (!loads.empty())
      unpack(loads, passage, passage.lane->inbox());
  }

  void send(const Parcel &parcel, Lane &lane) const {
    MPI_Isend(lane.board() + parcel.offset, static_cast<int>(parcel.bytes), MPI_BYTE, parcel.rank,
              exchange_tag, ranks.handle(), &lane.requests.emplace_back());
  }

  void receive(const Parcel &parcel, Lane &lane) const {
    MPI_Irecv(lane.inbox() + parcel.offset, static_cast<int>(parcel.bytes), MPI_BYTE, parcel.rank,
              exchange_tag, ranks.handle(), &lane.requests.emplace_back());
  }

  Communicator &ranks;
  const Timetable &timetable;
};

/// One partner at a time.
class Pairwise final : public Packing {
public:
  using Packing::Packing;

  void begin(std::size_t round, const Passage &passage) override {
    to_send = timetable.rounds[round].out.parcels;
    to_receive = timetable.rounds[round].in.parcels;
    // Only the first step: a later one would be under way before its turn.
    post(timetable.rounds[round], 1, passage);
  }

  void end(std::size_t round, const Passage &passage) override {
    const auto next = [&](std::span<const Parcel> rest) {
      return rest.empty() ? ranks.size() : rest[0].step;
    };
    while (true) {
      Communicator::wait(passage.lane->requests);
      unpack(arriving, passage);
      const int step = std::min(next(to_send), next(to_receive));
      if (step == ranks.size())
        return;
      post(timetable.rounds[round], step, passage);
    }
  }

private:
  void post(const Round &round, int step, const Passage &passage) {
    arriving = {};
    if (!to_receive.empty() && to_receive[0].step == step) {
      arriving = round.in.loads_of(to_receive[0]);
      receive(to_receive[0], *passage.lane);
      to_receive = to_receive.subspan(1);
    }
    if (!to_send.empty() && to_send[0].step == step) {
      pack(round.out.loads_of(to_send[0]), passage);
      send(to_send[0], *passage.lane);
      to_send = to_send.subspan(1);
    }
  }

  std::span<const Parcel> to_send, to_receive;
  std::span<const PackedBox> arriving;
};

/// All of a round's messages are under way at once.
class AllAtOnce : public Packing {
public:
  using Packing::Packing;

  void end(std::size_t round, const Passage &passage) override {
    Communicator::wait(passage.lane->requests);
    unpack(timetable.rounds[round].in.loads, passage);
  }
};

class Isend final : public AllAtOnce {
public:
  using AllAtOnce::AllAtOnce;

  void begin(std::size_t round, const Passage &passage) override {
    const auto &[out, in] = timetable.rounds[round];
    for (const Parcel &parcel : in.parcels)
      receive(parcel, *passage.lane);
    pack(out.loads, passage);
    for (const Parcel &parcel : out.parcels)
      send(parcel, *passage.lane);
  }
};

class Alltoallv final : public AllAtOnce {
public:
  using AllAtOnce::AllAtOnce;

  void begin(std::size_t round, const Passage &passage) override {
    const auto &[out, in] = timetable.rounds[round];
    Lane &lane = *passage.lane;
    const std::size_t size = ranks.size();
    lane.counts.assign(4 * size, 0);
    int *sent = lane.counts.data(), *received = sent + 2 * size;
    for (const auto &[cargo, counts] : {std::pair(&out, sent), std::pair(&in, received)})
      for (const Parcel &parcel : cargo->parcels) {
        counts[parcel.rank] = static_cast<int>(parcel.bytes);
        counts[size + parcel.rank] = static_cast<int>(parcel.offset);
      }
    pack(out.loads, passage);
    MPI_Ialltoallv(lane.board(), sent, sent + size, MPI_BYTE, lane.inbox(), received,
                   received + size, MPI_BYTE, ranks.handle(), &lane.requests.emplace_back());
  }
};

/// Ranks unpack straight from the boards of their node. Messages go only to other nodes.
class Shared final : public Packing {
public:
  using Packing::Packing;

  void begin(std::size_t round, const Passage &passage) override {
    const auto &[out, in] = timetable.rounds[round];
    Lane &lane = *passage.lane;
    for (const Parcel &parcel : in.parcels)
      if (lane.nodes.local(parcel.rank) < 0)
        receive(parcel, lane);
    pack(out.loads, passage);
    for (const Parcel &parcel : out.parcels)
      if (const int local = lane.nodes.local(parcel.rank); local >= 0)
        lane.offset(lane.nodes.within.rank(), local) = parcel.offset;
      else
        send(parcel, lane);
    lane.signal();
  }

  void end(std::size_t round, const Passage &passage) override {
    const Cargo &in = timetable.rounds[round].in;
    Lane &lane = *passage.lane;
    for (const Parcel &parcel : in.parcels)
      if (const int local = lane.nodes.local(parcel.rank); local >= 0) {
        lane.await(local);
        unpack(in.loads_of(parcel), passage,
               lane.board(local) + lane.offset(local, lane.nodes.within.rank()) - parcel.offset);
      }
    lane.signal();
    Communicator::wait(lane.requests);
    for (const Parcel &parcel : in.parcels)
      if (lane.nodes.local(parcel.rank) < 0)
        unpack(in.loads_of(parcel), passage);
  }
};

/// The arguments of `MPI_Alltoallw` for one way of one round. Types count from the first load.
class Datatypes {
public:
  Datatypes(const Timetable &timetable, const Cargo &cargo, const View &view, int ranks)
      : counts(ranks), types(ranks, MPI_BYTE) {
    const int dims = timetable.dims;
    if (!cargo.loads.empty())
      first = view.at(dims, cargo.loads[0].box) - view.origin;
    for (const Parcel &parcel : cargo.parcels) {
      std::vector<MPI_Datatype> boxes;
      std::vector<MPI_Aint> starts;
      for (const PackedBox &load : cargo.loads_of(parcel)) {
        boxes.push_back(type_of(timetable.element, dims, load.box, view));
        starts.push_back(view.at(dims, load.box) - view.origin - first);
      }
      const std::vector<int> ones(boxes.size(), 1);
      MPI_Type_create_struct(static_cast<int>(boxes.size()), ones.data(), starts.data(),
                             boxes.data(), &types[parcel.rank]);
      MPI_Type_commit(&types[parcel.rank]);
      counts[parcel.rank] = 1;
      for (MPI_Datatype &box : boxes)
        MPI_Type_free(&box);
    }
  }
  Datatypes(const Datatypes &) = delete;
  Datatypes &operator=(const Datatypes &) = delete;
  ~Datatypes() {
    for (MPI_Datatype &type : types)
      if (type != MPI_BYTE)
        MPI_Type_free(&type);
  }

  std::vector<int> counts;
  std::vector<MPI_Datatype> types;
  Index first = 0; ///< From the view's origin, in bytes.

private:
  static MPI_Datatype type_of(Element element, int dims, const Box &box, const View &view) {
    Index run = bytes_of(element);
    int dim = dims - 1;
    for (; dim >= 0 && (box[dim].size() == 1 || view.strides[dim] == run); --dim)
      run *= box[dim].size();
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(static_cast<int>(run), MPI_BYTE, &type);
    for (; dim >= 0; --dim) {
      MPI_Datatype inner = type;
      MPI_Type_create_hvector(static_cast<int>(box[dim].size()), 1, view.strides[dim], inner,
                              &type);
      MPI_Type_free(&inner);
    }
    return type;
  }
};

/// MPI reads and writes the arrays themselves.
class Alltoallw final : public Strategy {
public:
  Alltoallw(Communicator &ranks, const Timetable &timetable, const Passage &sample)
      : ranks(ranks), timetable(timetable), zeros(ranks.size()) {
    for (const Round &round : timetable.rounds) {
      outs.emplace_back(timetable, round.out, sample.source, ranks.size());
      ins.emplace_back(timetable, round.in, sample.target, ranks.size());
    }
  }

  void begin(std::size_t round, const Passage &passage) override {
    const Datatypes &out = outs[round], &in = ins[round];
    // MPI takes equal buffers, even unused ones, to mean a trade in place.
    const bool sends = timetable.rounds[round].out.bytes > 0;
    const bool receives = timetable.rounds[round].in.bytes > 0;
    MPI_Ialltoallw(sends ? passage.source.origin + out.first : &unused[0], out.counts.data(),
                   zeros.data(), out.types.data(),
                   receives ? passage.target.origin + in.first : &unused[1], in.counts.data(),
                   zeros.data(), in.types.data(), ranks.handle(),
                   &passage.lane->requests.emplace_back());
  }

  void end(std::size_t, const Passage &passage) override {
    Communicator::wait(passage.lane->requests);
  }

private:
  Communicator &ranks;
  const Timetable &timetable;
  std::vector<int> zeros;
  std::deque<Datatypes> outs, ins;
  std::byte unused[2] = {};
};

} // namespace

std::unique_ptr<Strategy> make_strategy(ExchangeKind kind, Communicator &ranks,
                                        const Timetable &timetable, const Passage &sample) {
  switch (kind) {
  case ExchangeKind::pairwise:
    return std::make_unique<Pairwise>(ranks, timetable);
  case ExchangeKind::alltoallv:
    return std::make_unique<Alltoallv>(ranks, timetable);
  case ExchangeKind::alltoallw:
    return std::make_unique<Alltoallw>(ranks, timetable, sample);
  case ExchangeKind::shared:
    return std::make_unique<Shared>(ranks, timetable);
  default:
    return std::make_unique<Isend>(ranks, timetable);
  }
}

} // namespace fusion
