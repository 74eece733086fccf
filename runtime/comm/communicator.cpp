#include "comm/communicator.h"

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/strided.h"

namespace fusion {
namespace {

/// MPI's own `max` and `min` may drop a NaN.
template <Combiner combiner>
// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void combine_reals(void *given, void *updated, int *count, MPI_Datatype *) {
  auto *result = static_cast<double *>(updated);
  for (int i = 0; i < *count; ++i)
    result[i] = combined(combiner, static_cast<const double *>(given)[i], result[i]);
}

/// A complex number goes as two reals.
struct Unit {
  MPI_Datatype type;
  int bytes;
};

Unit unit_of(Element element) {
  if (element == Element::boolean)
    return {MPI_C_BOOL, 1};
  return {element == Element::integer ? MPI_INT64_T : MPI_DOUBLE, 8};
}

} // namespace

Communicator::Shared::Shared(Index piece_bytes) : piece_bytes(piece_bytes) {
  MPI_Op_create(combine_reals<Combiner::max>, true, &real_max);
  MPI_Op_create(combine_reals<Combiner::min>, true, &real_min);
}

Communicator::Shared::~Shared() {
  MPI_Op_free(&real_max);
  MPI_Op_free(&real_min);
}

Communicator::Communicator(MPI_Comm parent, Index piece_bytes)
    : shared(std::make_shared<Shared>(piece_bytes)) {
  MPI_Comm_dup(parent, &comm);
  MPI_Comm_rank(comm, &own_rank);
  MPI_Comm_size(comm, &ranks);
}

Communicator::Communicator(const Communicator &parent, int group) : shared(parent.shared) {
  MPI_Comm_split(parent.comm, group, parent.own_rank, &comm);
  MPI_Comm_rank(comm, &own_rank);
  MPI_Comm_size(comm, &ranks);
}

Communicator::~Communicator() { MPI_Comm_free(&comm); }

template <class Action>
void Communicator::in_pieces(Index bytes, bool sent, Action action) {
  for (Index offset = 0; offset < bytes && ranks > 1; offset += shared->piece_bytes) {
    const Index piece = std::min(bytes - offset, shared->piece_bytes);
    action(offset, static_cast<int>(piece));
    shared->traffic.bytes += sent ? piece : 0;
    shared->traffic.messages += sent;
  }
}

MPI_Op Communicator::operation(Element element, Combiner combiner) const {
  if (element == Element::boolean)
    return combiner == Combiner::min ? MPI_LAND : MPI_LOR;
  if (combiner == Combiner::sum)
    return MPI_SUM;
  if (element == Element::integer)
    return combiner == Combiner::max ? MPI_MAX : MPI_MIN;
  return combiner == Combiner::max ? shared->real_max : shared->real_min;
}

void Communicator::send(std::span<const std::byte> data, int to, int tag,
                        std::vector<MPI_Request> &requests) {
  in_pieces(std::ssize(data), true, [&](Index offset, int bytes) {
    MPI_Isend(&data[offset], bytes, MPI_BYTE, to, tag, comm, &requests.emplace_back());
  });
}

void Communicator::receive(std::span<std::byte> data, int from, int tag,
                           std::vector<MPI_Request> &requests) {
  in_pieces(std::ssize(data), false, [&](Index offset, int bytes) {
    MPI_Irecv(&data[offset], bytes, MPI_BYTE, from, tag, comm, &requests.emplace_back());
  });
}

void Communicator::wait(std::vector<MPI_Request> &requests) {
  if (!requests.empty())
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
}

void Communicator::barrier() const { MPI_Barrier(comm); }

bool Communicator::root_says(bool answer) const {
  MPI_Bcast(&answer, 1, MPI_C_BOOL, 0, comm);
  return answer;
}

void Communicator::broadcast(void *data, Index bytes, int root) {
  in_pieces(bytes, own_rank == root, [&](Index offset, int piece) {
    MPI_Bcast(static_cast<std::byte *>(data) + offset, piece, MPI_BYTE, root, comm);
  });
}

void Communicator::broadcast(std::string &text, int root) {
  Index length = std::ssize(text);
  broadcast(&length, sizeof length, root);
  text.resize(length);
  broadcast(text.data(), length, root);
}

void Communicator::combine(void *data, Index count, Element element, Combiner combiner) {
  const Unit unit = unit_of(element);
  in_pieces(count * bytes_of(element), true, [&](Index offset, int bytes) {
    MPI_Allreduce(MPI_IN_PLACE, static_cast<std::byte *>(data) + offset, bytes / unit.bytes,
                  unit.type, operation(element, combiner), comm);
  });
}

Index Communicator::combine(Index value, Combiner combiner) {
  combine(&value, 1, Element::integer, combiner);
  return value;
}

double Communicator::combine(double value, Combiner combiner) {
  combine(&value, 1, Element::real, combiner);
  return value;
}

void Communicator::sum_earlier(void *data, Index count, Element element) {
  const Unit unit = unit_of(element);
  in_pieces(count * bytes_of(element), own_rank + 1 < ranks, [&](Index offset, int bytes) {
    MPI_Exscan(MPI_IN_PLACE, static_cast<std::byte *>(data) + offset, bytes / unit.bytes, unit.type,
               operation(element, Combiner::sum), comm);
  });
}

void Communicator::together(const std::function<void()> &action) {
  std::string line;
  int status = 0;
  try {
    action();
  } catch (const Error &error) {
    line = error.what();
    status = error.status;
  }
  int first = status == 0 ? ranks : own_rank;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
  if (first == ranks)
    return;
  broadcast(line, first);
  broadcast(&status, sizeof status, first);
  throw Error::from_line(line, status);
}

void Communicator::on_root(const std::function<void()> &action) {
  together([&] {
    if (is_root())
      action();
  });
}

} // namespace fusion
