#include "comm/communicator.h"

#include "comm/waiting.h"
#include "core/arithmetic.h"
#include "core/error.h"
#include "core/strided.h"
#include "core/text.h"

#include <charconv>
#include <cstdlib>
#include <fmt/format.h>
#include <numeric>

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

int units_in(int bytes, Element element) { return element == Element::boolean ? bytes : bytes / 8; }

/// The lesser of `limit` and a variable of the environment, which must be at least `least`.
Index lowered(Index limit, Text name, Index least) {
  const char *setting = std::getenv(name);
  const std::string_view text = trim(setting ? setting : "");
  if (text.empty())
    return limit;
  Index value = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), value);
  if (fault != std::errc() || end != text.end() || value < least)
    throw usage_error(
        fmt::format("{} is '{}', but must be a whole number of at least {}", name, text, least));
  return std::min(limit, value);
}

} // namespace

Communicator::Shared::Shared(MPI_Comm all, Index piece_bytes, int node_ranks)
    : piece_bytes(piece_bytes), node_ranks(node_ranks) {
  // They do not commute on two zeros or two NaNs, and all ranks must get the same bits.
  MPI_Op_create(combine_reals<Combiner::max>, false, &real_max);
  MPI_Op_create(combine_reals<Combiner::min>, false, &real_min);
  MPI_Comm near = MPI_COMM_NULL;
  MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &near);
  int rank = 0, size = 0;
  MPI_Comm_rank(all, &rank);
  MPI_Comm_rank(near, &place);
  MPI_Comm_size(near, &size);
  machine.resize(size);
  MPI_Allgather(&rank, 1, MPI_INT, machine.data(), 1, MPI_INT, near);
  MPI_Comm_free(&near);
}

Communicator::Shared::~Shared() {
  MPI_Op_free(&real_max);
  MPI_Op_free(&real_min);
}

Communicator::Communicator(MPI_Comm parent, Index piece_bytes, int node_ranks)
    : shared(std::make_shared<Shared>(parent, piece_bytes, node_ranks)) {
  MPI_Comm_dup(parent, &comm);
  MPI_Comm_rank(comm, &own_rank);
  MPI_Comm_size(comm, &ranks);
}

Communicator::Communicator(const Communicator &parent, int group) : shared(parent.shared) {
  MPI_Comm_split(parent.comm, group, parent.own_rank, &comm);
  MPI_Comm_rank(comm, &own_rank);
  MPI_Comm_size(comm, &ranks);
}

Communicator::~Communicator() {
  if (comm != MPI_COMM_NULL)
    MPI_Comm_free(&comm);
}

std::shared_ptr<Communicator> Communicator::imagine(int count) const {
  return std::shared_ptr<Communicator>(new Communicator(shared, count));
}

void Communicator::obey_environment() {
  constexpr Index widest = bytes_of(Element::complex);
  Index limits[2] = {};
  on_root([&] {
    limits[0] = lowered(shared->piece_bytes, "FUSION_MESSAGE_BYTES", widest) / widest * widest;
    limits[1] = lowered(shared->node_ranks, "FUSION_NODE_RANKS", 1);
  });
  MPI_Bcast(limits, 2, MPI_INT64_T, 0, comm);
  shared->piece_bytes = limits[0];
  shared->node_ranks = static_cast<int>(limits[1]);
}

int Communicator::node() const {
  return shared->machine[shared->place - shared->place % shared->node_ranks];
}

void Communicator::count(Traffic sent) {
  shared->traffic.bytes += sent.bytes;
  shared->traffic.messages += sent.messages;
}

template <class Action>
void Communicator::in_pieces(Index bytes, bool sent, Action action) {
  for (Index offset = 0; offset < bytes && ranks > 1; offset += shared->piece_bytes) {
    const Index piece = std::min(bytes - offset, shared->piece_bytes);
    action(offset, static_cast<int>(piece));
    if (sent)
      count({piece, 1});
  }
}

MPI_Datatype Communicator::unit_of(Element element) {
  if (element == Element::boolean)
    return MPI_C_BOOL;
  return element == Element::integer ? MPI_INT64_T : MPI_DOUBLE;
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
  if (requests.empty())
    return;
  const Waiting waiting;
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
}

void Communicator::advance(std::vector<MPI_Request> &requests) {
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
}

void Communicator::send(std::span<const std::byte> data, int to, int tag) {
  in_pieces(std::ssize(data), true, [&](Index offset, int bytes) {
    const Waiting waiting;
    MPI_Send(&data[offset], bytes, MPI_BYTE, to, tag, comm);
  });
}

void Communicator::receive(std::span<std::byte> data, int from, int tag) {
  in_pieces(std::ssize(data), false, [&](Index offset, int bytes) {
    const Waiting waiting;
    MPI_Recv(&data[offset], bytes, MPI_BYTE, from, tag, comm, MPI_STATUS_IGNORE);
  });
}

void Communicator::barrier() const {
  const Waiting waiting;
  MPI_Barrier(comm);
}

bool Communicator::root_says(bool answer) const {
  const Waiting waiting;
  MPI_Bcast(&answer, 1, MPI_C_BOOL, 0, comm);
  return answer;
}

Index Communicator::most(Index value) const {
  const Waiting waiting;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, comm);
  return value;
}

void Communicator::broadcast(void *data, Index bytes, int root) {
  in_pieces(bytes, own_rank == root, [&](Index offset, int piece) {
    const Waiting waiting;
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
  in_pieces(count * bytes_of(element), true, [&](Index offset, int bytes) {
    const Waiting waiting;
    MPI_Allreduce(MPI_IN_PLACE, static_cast<std::byte *>(data) + offset, units_in(bytes, element),
                  unit_of(element), operation(element, combiner), comm);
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

void Communicator::sum_and_deal(const double *all, std::span<const Index> counts, double *own) {
  const Index total = std::reduce(counts.begin(), counts.end());
  if (ranks == 1 || total == 0)
    return static_cast<void>(std::copy_n(all, total, own));
  count(message_of(total * Index{sizeof(double)}));
  const std::vector<int> sizes(counts.begin(), counts.end());
  const Waiting waiting;
  MPI_Reduce_scatter(all, own, sizes.data(), MPI_DOUBLE, MPI_SUM, comm);
}

void Communicator::gather_everywhere(const double *own, std::span<const Index> counts,
                                     double *all) {
  if (ranks == 1)
    return static_cast<void>(std::copy_n(own, counts[0], all));
  count(message_of(counts[own_rank] * Index{sizeof(double)}));
  const std::vector<int> sizes(counts.begin(), counts.end());
  std::vector<int> starts(ranks);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  const Waiting waiting;
  MPI_Allgatherv(own, sizes[own_rank], MPI_DOUBLE, all, sizes.data(), starts.data(), MPI_DOUBLE,
                 comm);
}

void Communicator::sum_earlier(void *data, Index count, Element element) {
  in_pieces(count * bytes_of(element), own_rank + 1 < ranks, [&](Index offset, int bytes) {
    const Waiting waiting;
    MPI_Exscan(MPI_IN_PLACE, static_cast<std::byte *>(data) + offset, units_in(bytes, element),
               unit_of(element), operation(element, Combiner::sum), comm);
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
  first = static_cast<int>(-most(-first));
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
